import numpy as np
import pytest

import exact


@pytest.mark.parametrize("margins", [[(0,), (1,), (2,)], [(0, 1), (0, 2), (1, 2)], [(0, 1), 2], [()]])
def test_the_matrix_takes_a_table_to_its_margins(margins):
    table = np.random.default_rng(0).integers(100, size=(2, 3, 4))
    sums = [table.sum(axis=tuple({0, 1, 2} - set(np.ravel(kept)))).ravel() for kept in margins]
    assert (exact.configuration(table.shape, margins) @ table.ravel()).tolist() == np.concatenate(sums).tolist()


def test_structural_zeros_lose_their_columns():
    expected = np.delete(exact.configuration((3, 3)), [0, 4, 8], axis=1).tolist()
    for zeros in ([(0, 0), (1, 1), (2, 2)], np.eye(3, dtype=bool), np.eye(3, dtype=bool).tolist()):
        assert exact.configuration((3, 3), zeros=zeros).tolist() == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (((2, 0),), "positive sizes"),
        (((2, 2), [(0, 2)]), r"margins\[0\] must name distinct axes from 0 to 1"),
        (((2, 2), [(0, 0)]), "distinct axes"),
        (((2, 2), None, [(2, 0)]), r"zeros\[0\] is \(2, 0\)"),
        (((2, 2), None, np.eye(3, dtype=bool)), "zeros has shape"),
    ],
)
def test_bad_models(arguments, cause):
    with pytest.raises(exact.InputError, match=cause):
        exact.configuration(*arguments)


def test_a_vast_model_is_refused_before_it_is_built():
    with pytest.raises(exact.LimitError, match="`limit`"):
        exact.configuration((10**6, 10**6))

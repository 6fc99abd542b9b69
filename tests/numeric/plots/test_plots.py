import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

import exact
import numeric
from numeric import plots

TRIANGLE = exact.Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10])


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


def test_the_curve_is_the_distance():
    chain = exact.MarkovChain.from_graph(nx.barbell_graph(3, 1)).lazy()
    ax = plots.distances(chain, steps=10)
    assert ax.lines[0].get_ydata() == pytest.approx([float(chain.distance(t)) for t in range(11)])


def test_the_spectrum_merges_repeated_eigenvalues():
    ax = plots.spectrum(exact.MarkovChain.from_graph(nx.petersen_graph()))
    assert sorted(ax.collections[0].get_offsets()[:, 0]) == pytest.approx([-2 / 3, 1 / 3, 1], abs=1e-6)


def test_labels_are_never_read_as_mathematics(tmp_path):
    chain = exact.MarkovChain([[0, 1], [1, 0]], states=[r"$\broken{$", "b"])
    left, right = plots.panels(2)
    plots.graph(chain, ax=left)
    plots.save(plots.draws(numeric.sample(chain, 4), chain, ax=right), tmp_path / "a.png")
    assert r"$\broken{$" in [text.get_text() for text in left.texts]
    assert [bar.get_height() for bar in right.patches] == [0.5, 0.5]
    assert "\\broken" not in chain._repr_latex_() + chain.stationary()._repr_latex_()


def test_a_relaxation_shows_each_cube_and_delta():
    assert len(plots.polygon(exact.relax(TRIANGLE, "1/4")).collections[0].get_paths()) == 36
    assert plots.cdf(exact.UniformSum([11, 1]), "3/4").lines[-1].get_xydata().tolist() == [[2.75, 0.75]]


def test_the_exact_marginals():
    continuous = plots.draws(np.zeros((1, 2)), TRIANGLE, coordinate=0).patches[1].get_data().values
    lattice = plots.draws(np.zeros((1, 2)), TRIANGLE.lattice_points(), coordinate=0).patches[1].get_data().values
    assert continuous == pytest.approx((2 * np.arange(20) + 1) / 400)
    assert lattice == pytest.approx(np.array([1, 12, 23]) / 36)


def test_what_cannot_be_drawn_is_named(tmp_path):
    with pytest.raises(exact.InputError, match="this polytope has 1"):
        plots.polygon(exact.Polytope([[1], [-1]], [1, 1]))
    with pytest.raises(exact.InputError, match=r"not as a\.txt"):
        plots.save(plots.polygon(TRIANGLE), tmp_path / "a.txt")

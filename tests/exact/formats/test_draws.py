import numpy as np
import pytest

from exact import InputError
from exact.formats.draws import read_draws

ROWS = [[0.5, 1.25], [-0.125, 3.0], [0.75, 2.5], [1.0, 0.0]]


def table(pattern, repeats):
    return "".join(pattern.format(*row, i=i, chain=i % 2) + "\n" for i, row in enumerate(ROWS * repeats))


@pytest.mark.parametrize("repeats", [1, 100])
@pytest.mark.parametrize(
    ("head", "pattern"),
    [
        ("", "{},{}"),
        ("", "{:.18e} {:.18e}"),
        ("My draws\n\nx\ty\n", "{}\t{}\r"),
        (",x,y\n", "{i},{},{}"),
        ('"","V1","V2"\n', '"{i}",{},{}'),
        ("# model = triangle\nlp__,x.1,x.2\n", "-1.5,{},{}"),
        ("draw,x,y\n,m,cm\n", "{i},{},{}"),
        ("draw,x,y\ncount,m,cm\n", "{i},{},{}"),
        ("chain,x,y,note\n", "0,{},{},ok"),
        ("x[10],x[9]\n", "{1},{0}"),
        ("Iteration;x;y\n", "{i};{};{}"),
    ],
)
def test_tables_as_other_programs_write_them(head, pattern, repeats, saved):
    assert read_draws(saved("draws.csv", head + table(pattern, repeats))).tolist() == [ROWS * repeats]


def test_decimal_commas(saved):
    assert read_draws(saved("draws.csv", table("{};{}", 100).replace(".", ","))).tolist() == [ROWS * 100]


def test_chains_are_told_apart(saved):
    named = table("run{chain},{},{}", 1)
    assert read_draws(saved("draws.csv", "chain,x,y\n" + named)).tolist() == [ROWS[::2], ROWS[1::2]]
    draws = read_draws(saved("draws.csv", "x,y,.chain\n" + table("{},{},{chain}", 1)))
    assert draws.tolist() == [ROWS[::2], ROWS[1::2]]


def test_special_numbers(saved):
    assert np.isnan(read_draws(saved("draws.csv", "1/4,NA\n0.5,nan\n1,2\n"))[0, :2, 1]).all()
    assert read_draws(saved("draws.csv", f"1,{2**70 + 1}\n3,4\n")).tolist() == [[[1, 2**70 + 1], [3, 4]]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("state\nsun\nrain\nsnow\n", [["sun", "rain", "snow"]]),
        ("chain,draw,state\n0,0,sun\n1,0,rain\n", [["sun"], ["rain"]]),
        ("Run 1\nchain,state\n0,Sun\n0,rain\n", [["Sun", "rain"]]),
        (",0\n0,sun\n1,rain\n", [["sun", "rain"]]),
        ("1\n2.0\n7\n", [[1, 2, "7"]]),
        ("'=\nsun\n", [["=", "sun"]]),
        ("chain,state\n-,name\n0,sun\n0,rain\n", [["sun", "rain"]]),
        ("draw,state,note\n0,sun,ok\n1,rain,ok\n", [["sun", "rain"]]),
        ("state,draw\nsun,8\nrain,9\n", [["sun", "rain"]]),
        ("1 2 1\n", [[1, 2, 1]]),
        ('chain,state\n0,"(0, 1)"\n0,"(1, 1)"\n', [[(0, 1), (1, 1)]]),
        ("a,b\n0,1\n1,1\n", [[(0, 1), (1, 1)]]),
    ],
)
def test_states(content, expected, saved):
    assert read_draws(saved("draws.csv", content), {"sun", "rain", "=", "7", 1, 2, (0, 1)}).tolist() == expected


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("", "empty"),
        ("1,2\n3,4\n5\n", "line 3"),
        ("1,2\n" * 300 + "3,x\n", "line 301, column 2"),
        ("chain,x\n0,1\n0,2\n1,3\n", "differ in length"),
    ],
)
def test_bad_tables(content, named, saved):
    with pytest.raises(InputError, match=named):
        read_draws(saved("draws.csv", content))


def test_arrays(tmp_path):
    path = tmp_path / "draws.npy"
    np.save(path, np.float32(ROWS))
    assert read_draws(path).dtype == np.float32
    np.save(path, ["sun", "1"])
    assert read_draws(path, {"sun", 1}).tolist() == ["sun", 1]
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(InputError, match="not a whole array"):
        read_draws(path)
    np.save(path, np.array([{}, None]))
    with pytest.raises(InputError, match="plain numbers"):
        read_draws(path)

from fractions import Fraction as F

import numpy as np
import pytest

from exact import InputError, LimitError, Polytope, read_polytope, write_polytope

TRIANGLE = [(0, 0), (0, 1), (2, 0)]
BODY = "begin\n3 3 integer\n0 1 0\n0 0 1\n2 -1 -2\nend\n"
HREP = "3 3\n0 1 0\n0 0 1\n2 -1 -2\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ine", BODY),
        ("a.ext", "a name\n* a comment\nend of the prose\nhull of a triangle\nH-representation\n" + BODY),
        ("a", "\ufeff" + BODY.upper().replace("\n", "\r\n\r\n").replace(" ", "\t")),
        ("a.ine", "begin 3 3 real\n-0. 1. 0 0\n0 1.0E+00 1 -5e-1\n-1 # wrapped\nend\nmaximize\n0 1 1\nproject 1 2\n"),
        ("a.ine", "nonnegative\nbegin\n1 3 rational\n1 -1/2 -1\nend"),
        ("a.ine", "*lrs\nV-representation\nbegin\n***** 3 rational\n1 0 0\n3 0 3\n1 2 0\nend\n*Totals: vertices=3"),
        ("a.ine", "begin\n4 3 integer\n1 0 0\n1 0 1\n1 2 0\n1 1 0\nend\nhull\nincidence"),
        ("a.lat", HREP),
        ("a.txt", "A triangle\n\n" + HREP + "\n\n"),
        ("a.equ", "1 3\n1 -1/2 -1\nNonnegative 2 2 1"),
        ("a.VREP.latte", "3 3\n1 0 0\n2 0 2\n1 2 0"),
        ("a.json", '{"name": "t", "A": [[-1, 0], [0, -1], [0.1, "1/5"]], "b": [0, 0, 0.2], "equations": null}'),
        ("a.txt", '{"points": [[0, 0], [0, 1], [2, 0]]}'),
    ],
)
def test_ways_to_write_a_triangle(saved, name, content):
    assert read_polytope(saved(name, content)).vertices() == TRIANGLE


@pytest.mark.parametrize(
    "content",
    [
        "linearity 1 3\n" + BODY,
        "equality 1\n3\n" + BODY,
        BODY + "Linearity 1 3",
        BODY + "partial_enum 1 3",
        HREP + "linearity 1 3",
        '{"A": [[-1, 0], [0, -1]], "b": [0, 0], "equations": [[[1, 2]], [2]]}',
        '{"A": [[-1, 0], [0, -1]], "b": [0, 0], "E": [[1, 2]], "f": [2]}',
    ],
)
def test_equations_are_honoured(saved, content):
    assert read_polytope(saved("a", content)).vertices() == TRIANGLE[1:]


def test_rays_and_lines(saved):
    P = read_polytope(saved("a.ext", "V-representation\nbegin\n2 3 integer\n0 1 1\n0 0 1\nend\nlinearity 1 1"))
    assert P.facets() == ([[1, -1]], [0]) and not P.is_bounded


def test_the_format_can_be_stated(saved):
    assert read_polytope(saved("a", "2 2\n1 3\n2 1"), "latte-vrep").vertices() == [(F(1, 2),), (3,)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a title", "lacks the line `rows columns`"),
        (BODY.replace("end", ""), "`end` is missing"),
        (BODY.replace("3 3", "1000000000000 3"), "announces 1,000,000,000,000 rows"),
        (BODY.replace("0 0 1", "0 1"), r"line 4 has 2"),
        (BODY.replace("-2", "x"), "line 5: entry 3 is not a number"),
        (BODY.replace("integer", ""), "`rows columns integer`"),
        (BODY + BODY, "second table"),
        (BODY + "voronoi", "voronoi"),
        (BODY + "strict_inequality 1 2", "strict_inequality"),
        (BODY + "linearty 1 2", "linearty"),
        ("V representation\n" + BODY, "V representation"),
        ("linearity 2 1\n" + BODY, "a count and then that many"),
        ("linearity 1 4\n" + BODY, "numbered from 1 to 3"),
        ("H-representation\n" + BODY + "hull", "both hull and h-representation"),
        ("V-representation\nlinearity 1 3\n" + BODY, "only a ray"),
        (HREP + "nonnegative 1 3", "variables are numbered from 1 to 2"),
        (HREP + "integer 1 1", "only linearity and nonnegative"),
        (HREP + "1 1 1", "but there are 4"),
        ('{"A": [[1]], "b": [1], "bounds": [0]}', "'bounds' is not known"),
        ('{"A": [[1]], "b": [1], "b": [2]}', "given twice"),
        ('{"A": [[1]], "b": [1], "points": [[1]]}', "not both"),
        ('{"A": [[1]], "b": [NaN]}', "not a finite"),
        ('{"A": [[1]]', "not valid JSON"),
    ],
)
def test_bad_files_name_the_cause(saved, content, message):
    with pytest.raises(InputError, match=f"bad.txt: .*{message}"):
        read_polytope(saved("bad.txt", content))


def test_a_vast_width_is_refused(saved):
    with pytest.raises(LimitError, match="coordinates"):
        read_polytope(saved("a", "0 1000000000000"))


@pytest.mark.parametrize("name", ["a.ine", "a.ext", "a.latte", "a.vrep", "a.vrep.latte", "a.json"])
@pytest.mark.parametrize(
    "P",
    [
        Polytope(-np.eye(3), [0, "1/7", 10**5000], ([[1, "2/3", 1]], [5])),
        Polytope.from_points([[0, "1/3"], [2, 0], [1, 5], [1, 1]]),
        Polytope([[1, 1], [-1, -1]], [0, -1]),
        Polytope.from_points(np.zeros((0, 2))),
    ],
)
def test_what_is_written_reads_back(tmp_path, name, P):
    write_polytope(P, tmp_path / name)
    Q = read_polytope(tmp_path / name)
    assert Q.vertices() == P.vertices() and Q.ambient_dimension == P.ambient_dimension


def test_rows_are_written_as_given(tmp_path):
    write_polytope(Polytope([[2, "1/2"]], [4], ([[1, 1]], [0])), tmp_path / "a", "cdd")
    assert (
        tmp_path / "a"
    ).read_text() == "H-representation\nlinearity 1 2\nbegin\n2 3 rational\n4 -2 -1/2\n0 -1 -1\nend\n"
    with pytest.raises(InputError, match="gives no format"):
        write_polytope(Polytope([[1]], [1]), tmp_path / "a.txt")

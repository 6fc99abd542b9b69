import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact

MATRIX = [[1, -2, 3], [40, 0, 6]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mat", "2 3\n1 -2 3 40\n0 6"),
        ("a.MAT", "My matrix\n# a note\n2 3\r\n1 -2 3\r\n40 0 6\r\n\r\n"),
        ("a.txt", "2 3\n1 -2 3\n40 0 6\n"),
        ("a.txt", "  1 -2  3\n 40  0  6\n"),
        ("a.csv", "\ufeff1,-2,3,\n,,,\n40,0,6.0,\n"),
        ("a.csv", "sep=;\nReport;;;\n;x;y;z\nNew York;1;-2;3,0\nOslo;4e1;0;6"),
        ("a.csv", "Exported,today\nRows,2\nx,y,z\n1,-2,3\n40,0,6"),
        ("a.csv", ",0,1,2\n0,1,-2,3\n1,40,0,6"),
        ("a.tsv", '"x" "y" "z"\n"1" 1 -2 3\n"2" 40 0 6'),
        ("a.md", "| x | y | z |\n|---|---|---|\n| 1 | -2 | 3 |\n| 40 | 0 | 6 |"),
        ("a.mtx", "%%MatrixMarket matrix array integer general\n% note\n2 3\n1\n40\n-2\n0\n3\n6"),
    ],
)
def test_a_matrix_as_people_save_it(saved, name, content):
    assert exact.read_matrix(saved(name, content)).tolist() == MATRIX


def test_symmetries_of_matrix_market(saved):
    banner = "%%MatrixMarket matrix "
    skew = saved("a.mtx", banner + "array integer skew-symmetric\n2 2\n5")
    pattern = saved("b.mtx", banner + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1")
    assert exact.read_matrix(skew).tolist() == [[0, -5], [5, 0]]
    assert exact.read_matrix(pattern).tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv: the file is empty"),
        ("a.csv", "1,2\n3,4.5", "line 2, column 2 is not an integer: 4.5"),
        ("a.csv", "1,2,3\n4,5\n6,7,8", "line 2 has 2 cells"),
        ("a.csv", "x,y\n1,\n3,4", "line 2, column 'y' is empty"),
        ("a.csv", ",2,3\n4,5,6", "line 1, column 1 is empty"),
        ("a.csv", "about 1,2,3\n4,5,6", "line 1, column 1 is not a number"),
        ("a.csv", "(6),2\n4-,5", "line 1, column 1 is not a number"),
        ("a.csv", "n/a,n/a\n3,4", "line 1, column 1 is not a number"),
        ("a.csv", "1;15.000\n2;3", "15.000 could be a decimal or thousands"),
        ("a.csv", '1,"1,200"\n2,3', "1,200 could be a decimal or thousands"),
        ("a.txt", "2 2\n1 0\n0 1", "could be the size or a row"),
        ("a.mat", "1000000000000 3\n1 2 3", "calls for 1,000,000,000,000 × 3 entries, but 3 follow"),
        ("a.mat", "1 1\n1e999999999", "line 2 has an exponent past the limit"),
        ("a.mtx", "%%MatrixMarket matrix coordinate integer general\n2 2 1\n0 1 1", "indices start at 1"),
        ("a.mtx", "%%MatrixMarket matrix coordinate integer general\n1000000000000 2 0", "past the limit"),
    ],
)
def test_bad_files_name_the_cause(saved, name, content, message):
    with pytest.raises((exact.InputError, exact.LimitError), match=message):
        exact.read_matrix(saved(name, content))


@given(st.lists(st.lists(st.integers(), min_size=3, max_size=3), min_size=1, max_size=4))
@pytest.mark.parametrize("suffix", ["mat", "csv", "tsv", "mtx"])
def test_what_is_written_reads_back(tmp_path, suffix, rows):
    rows = [*rows, [7**6000, 0, 1]]
    exact.write_matrix(rows, tmp_path / f"a.{suffix}")
    assert exact.read_matrix(tmp_path / f"a.{suffix}").tolist() == rows


def test_an_empty_basis_keeps_its_width(tmp_path):
    exact.write_matrix(np.zeros((0, 4), int), tmp_path / "a.gra")
    assert exact.read_matrix(tmp_path / "a.gra").shape == (0, 4)

import pytest

import exact

MATRIX = "1 3\n1 2 3\n"
both = pytest.mark.parametrize("program", ["graver", "markov"])


def test_report_and_json(run, saved):
    path = saved("p.mat", MATRIX)
    assert "5 moves" in run("graver", path).out and "0  3 -2" in run("graver", path).out
    result = run("markov", path, "--json").json()
    assert result["size"] == "2" and result["norms"] == {"3": "2"} and result["moves"][0] == ["2", "-1", "0"]


def test_a_large_basis_is_summarised(run, saved):
    out = run("graver", saved("p.csv", ",".join("1" * 40))).out
    assert "780 moves" in out and "0: 1, 39: -1" in out and "760 more" in out


@both
@pytest.mark.parametrize("content", [MATRIX, "2 2\n1 0\n0 1\n"])
def test_the_output_reads_back(run, saved, program, content):
    path = saved("p.mat", content)
    output = path.with_suffix(f".{program[:3]}")
    assert run(program, path.with_suffix(""), "-o", output).status == 0
    expected = getattr(exact, f"{program}_basis")(exact.read_matrix(path))
    assert output.read_text().startswith("{} {}\n".format(*expected.shape))
    assert exact.read_matrix(output).tolist() == expected.tolist()


@both
def test_refusals(run, saved, program):
    path = saved("p.mat", MATRIX)
    for arguments, cause in [
        ((path, "--limit", 1), "limit"),
        ((path, "-o", path), "own file"),
        ((path, "-o", path.parent / "missing" / "p.gra"), "folder does not exist"),
        ((saved("q.lat", MATRIX),), "lattice basis"),
        ((saved("r.mat", "1 2\n1 0.5\n"),), "not an integer"),
    ]:
        result = run(program, *arguments)
        assert result.status == 2 and cause in result.err and not result.out


@pytest.mark.parametrize(
    ("program", "name", "content"),
    [
        ("graver", "p.ub", "1 3\n1 * *"),
        ("graver", "p.lb", "1 3\n0 0 0"),
        ("graver", "p.sign", "1 3\n1 1 1"),
        ("graver", "p.rel", "1 1\n<"),
        ("graver", "p.rhs", "1 1\n4"),
        ("markov", "p.sign", "1 3\n1 0 1"),
        ("markov", "p.lat", "1 3\n2 -1 0"),
        ("markov", "p.zsol", "1 3\n0 1 0"),
        ("markov", "p.weights", "1 3\n1 2 3"),
    ],
)
def test_a_side_file_that_changes_the_problem_is_refused_by_name(run, saved, program, name, content):
    path, _ = saved("p.mat", MATRIX), saved(name, content)
    result = run(program, path)
    assert result.status == 2 and name in result.err
    assert run(program, path, "--ignore-side-files").status == 0


def test_side_files_that_change_nothing_pass(run, saved):
    path, _, _ = saved("p.mat", MATRIX), saved("p.sign", "1 3\n1 1 1\n"), saved("p.ub", "1 3\n1 1 1\n")
    result = run("markov", path)
    assert result.status == 0 and "p.ub plays no part" in result.err
    saved("p.sign", "1 3\n2 2 2\n"), saved("p.ub", "1 3\n* * *\n")
    assert run("graver", path).status == 0

from fractions import Fraction

import pytest

import exact

MATRIX = [[Fraction(1, 3), Fraction(2, 3)], [1, 0]]


@pytest.mark.parametrize(
    ("name", "content", "states"),
    [
        ("a.csv", "1/3,2/3\n1,0", [0, 1]),
        ("a.csv", "My chain;;\n\nfrom;b;A\na;0,666666666666667;0,3333333333333333\nB;;100%\n;;", ["a", "B"]),
        ("a.tsv", "x\ty\n1/3\t2/3\n1\t0", ["x", "y"]),
        ("a.csv", "x,1/3,2/3\ny,1,0", ["x", "y"]),
        ("a.csv", "state,1,2\n1,1/3,2/3\n2,1,0", [1, 2]),
        ("a.csv", "0,1\n1/3,2/3\n1,0", [0, 1]),
        ("a.csv", '"","V1","V2"\n"1",0.3333333333333333,0.666666666666667\n"2",1,0', [1, 2]),
        ("a.csv", ",x,y,Total\nx,1/3,2/3,1\ny,1,0,1\nTotal,4/3,2/3,2", ["x", "y"]),
        ("a.csv", ",y,x\nunit,p,p\nx,2/3,1/3\ny,0,1", ["x", "y"]),
        ("a.csv", "y,x,from,Remarks\n2/3,1/3,x,\n0,1,y,checked", ["x", "y"]),
        ("a.json", '[["1/3", "2/3"], [1.0, 0]]', [0, 1]),
        ("a.json", '{"x": {"x": "1/3", "y": "2/3"}, "y": {"x": 1}}', ["x", "y"]),
        ("a.json", '{"States": [[0, 1], "p"], "P": [["1/3", "2/3"], [1, 0]]}', [(0, 1), "p"]),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1/3\n1 2 2/3\n2 1 1e0", [0, 1]),
        ("a.tra", "# Transitions (DTMC)\n2 3\n- 0\n0 1 2/3 go\n0 0 1/3\n\n1 0 1", [0, 1]),
        ("a.TRA", "DTMC\r\n0 0 1/3\r\n0 1 2/3\r\n1 0 1", [0, 1]),
        ("a.tra", "2 3\n0 1/3:0 2/3:1\n1 1:0", [0, 1]),
    ],
)
def test_a_chain_as_people_save_it(saved, name, content, states):
    chain = exact.read_chain(saved(name, content))
    assert (chain.states, chain.matrix()) == (states, MATRIX)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "1.5,-0.5\n1,0", "a.csv: line 1, column 2 is negative"),
        ("a.csv", ",x,y\nx,NaN,1\ny,1,0", "line 2, column 'x' is not a number: 'NaN'"),
        ("a.csv", "1,0,0\n1,0\n1,0,0", "line 2 has 2 cells"),
        ("a.csv", ",x,y\nx,1,0\ny,0.5,0.4", r"line 3 \(state 'y'\) sums to 9/10 = 0.9, not 1"),
        ("a.csv", ",x,z\nx,1,0\ny,1,0", "the column 'z' has no row"),
        ("a.csv", "0.5,0.5\n1,0\n0,1", "3 rows and 2 columns"),
        ("a.json", "[[NaN, 1], [1, 0]]", "row 0, column 0 is not a finite number"),
        ("a.json", '{"x": {"x": 1}, "x": {"x": 1}}', "'x' is given twice"),
        ("a.json", "[[1,\n", "line 2, column 1 is not valid JSON"),
        ("a.tra", "2 3 4\n0 0 1 1", r"line 1 marks a Markov decision process \(MDP\)"),
        ("a.tra", "mdp\n0 0 1 1", "line 1 marks a Markov decision process"),
        ("a.tra", "# Transitions (CTMC)\n1 1\n0 0 1", "line 1 marks a continuous-time chain"),
        ("a.tra", "1 1\n0 0 [0.5,1]", "line 2 marks an interval model"),
        ("a.tra", "2 2\n0 1 1\n1 0 -1", "the probability on line 3 is negative"),
        ("a.tra", "2 3\n0 1 1\n1 0 1", "calls for 3 transitions, but the file has 2"),
        ("a.tra", "2 2\n0 1 1\n1 2 1", "line 3: state 2 is past the last"),
        ("a.tra", "1 2\n0 0 0.5\n0 0 0.5", "line 3 repeats the transition of line 2"),
        ("a.tra", "1000000000000 1\n0 0 1", "state 1 has no transition"),
        ("a.tra", "1 1\n0 0 1e999999999", "line 2 has an exponent past the limit"),
    ],
)
def test_bad_files_name_the_place_and_the_cause(saved, name, content, message):
    with pytest.raises(exact.InputError, match=message):
        exact.read_chain(saved(name, content))


@pytest.mark.parametrize(
    ("content", "states"),
    [
        (",1,2\n2,3,1\n1,1,1\n", [2, 1]),
        ("from,to,count\n1,0,3\n1,1,1\n0,0,1\n0,1,1\n", [1, 0]),
        (
            "Weather\n\nSource;Target;Probability\nwet;wet;0,25\nwet;dry;0,75\ndry;dry;0,5\ndry;wet;0,5\n",
            ["wet", "dry"],
        ),
    ],
)
def test_labels_are_not_taken_for_counts(tmp_path, content, states):
    (path := tmp_path / "counts.csv").write_text(content)
    chain = exact.read_chain(path, normalize=True)
    assert [[4 * chain.probability(x, y) for y in states] for x in states] == [[1, 3], [2, 2]]


def test_a_blank_diagonal_is_not_taken_for_a_corner(tmp_path):
    (path := tmp_path / "triangle.csv").write_text(",0.5,0.5\n0.5,,0.5\n0.5,0.5,\n")
    assert exact.read_chain(path).return_times() == {0: 3, 1: 3, 2: 3}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", ",to b,to a\nfrom a,0.1,0.9\nfrom b,0.2,0.8", "another order"),
        ("a.csv", "from,to,p\na,b,1", "'b' has no transition"),
        ("a.csv", "from,to,p\na,a", "line 2 should be"),
        ("a.json", '{"states": 5, "P": {"a": {"a": 1}}}', "list of labels"),
        ("a.tra", "0 1 1\n1 0 1", "should be `dtmc`"),
    ],
)
def test_doubtful_labels_and_lists_are_refused(tmp_path, name, content, cause):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(exact.InputError, match=cause):
        exact.read_chain(path)

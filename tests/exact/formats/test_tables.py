import pytest

import exact
from exact.formats.tables import read_labelled_table


@pytest.mark.parametrize(
    "content",
    [
        "3,1,4\n1,5,0\n",
        "3 1 4\n\n1 5 0",
        "A survey\n\n,x,y,z\na,3,1,4\nb,1,5,0\n",
        "Game \\ Color\tx\ty\tz\tTotal\na\t3\t1\t4\t8\nb\t1\t5\t0\t6\nTotal\t4\t6\t4\t14\n",
        "g;x;y;z;ROW TOTALS\r\na;3;1;4;8\r\nb;1;5;0;6\r\nsum:;4;6;4;\r\n",
        ",All,x,y,z\nAll,14,4,6,4\na,8,3,1,4\nb,6,1,5,0\n",
        "x,y,z,Total\n3,1,4,8\n1,5,0,6\n",
        "a,3,1,4\nb,1,5,0\nGrand Total,4,6,4\n",
        "rating,1,2,3,Total\na,3,1,4,8\nb,1,5,0,6\n",
        "age,<20,20-39,40+\na,3,1,4\nb,1,5,0\n",
        "children,0,1,2+\na,3,1,4\nb,1,5,0\n",
        "dose,x,y,z\n1,3,1,4\n2,1,5,0\nTotal,4,6,4\n",
        "dose,x,y,z\n5,3,1,4\n20,1,5,0\n",
        "Dose (mg);x;y;z\n2,5;3;1;4\n0,5;1;5;0\n",
        "year,x,y,z\n2019,3,1,4\n2023,1,5,0\n",
        ",day,week,year\na,3,1,4\nb,1,5,0\n",
        "dose,5,20,50\nyes,3,1,4\nno,1,5,0\n",
        "low dose,high dose,placebo\n3,1,4\n1,5,0\n",
        "dose 1,dose 2,placebo\n3,1,4\n1,5,0\n",
        "g,x,y,z,N\na,3,1,4,8\nb,1,5,0,6\nAll patients,4,6,4,14\n",
        "g,x,y,n\na,3,1,4\nTotal loss,1,5,0\n",
        "g,<5%,5 %,10%\na,3,1,4\nb,1,5,0\n",
        ",2019,2020,2021\n1,3.0,1,4\n2,1,5,0\n",
        "     x y z Sum\n  a  3 1 4   8\n  b  1 5 0   6\n  Sum 4 6 4 14\n",
    ],
)
def test_forms_of_one_table(saved, content):
    assert exact.read_table(saved("t.csv", content)).tolist() == [[3, 1, 4], [1, 5, 0]]


def test_labels_are_kept_without_the_totals(saved):
    table = read_labelled_table(saved("t.csv", ",Total loss,Summer,Total\nAllergy,1,2,3\nb,3,4,7\nTotal,4,6,10"))
    assert (table.rows, table.columns) == (["Allergy", "b"], ["Total loss", "Summer"])


@pytest.mark.parametrize("content", ["a,b,c\n1,2,3\n4,5,6\n7,8,9\n", "red,green,blue\n12,2,3\n10,5,6\n6,8,9\n"])
def test_a_first_column_of_counts_is_kept(saved, content):
    assert exact.read_table(saved("t.csv", content)).shape == (3, 3)


@pytest.mark.parametrize("content", ["1,5\n2,1\n3,6\n", ",x,y,z\na,1,1,2\nb,1,1,2\nc,2,2,4\n"])
def test_counts_that_happen_to_be_sums_are_kept(saved, content):
    assert len(exact.read_table(saved("t.csv", content))) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (",x,y,Total\na,1,2,4\nb,3,4,7\n", "line 2, column 'Total' gives the total 4, but the counts sum to 3"),
        (",x,y,Total\na,1,2,3\nb,3,4,7\nTotal,4,6,11\n", "gives the total 11, but the counts sum to 10"),
        ("1,2\n3,-4\n", "line 2, column 2 is a negative count"),
        ("1,2.5\n3,4\n", "line 1, column 2 is not an integer"),
        ("100%,0%\n0%,100%\n", "percentage"),
        ("1.000,2\n3,4\n", "decimal or thousands"),
        ("1,2,3\n3,4,7\n4,6,10\n", "last row and column could be totals"),
        ("a,5,2,7\nb,3,4,7\nTotal,8,6,14\n", "last column could be totals"),
        ("region,2019,2020\na,5,2\nb,3,4\n", "line 1 could be column labels or counts"),
        ("region,2019,2023\na,5,2\nb,3,4\n", "line 1 could be column labels or counts"),
        ("dose,yes,no\n10,5,2\n50,3,4\n30,1,1\n", "column 'dose' could be row labels or counts"),
        ("voltage,red,blue\n5,5,2\n20,3,4\n50,1,1\n", "column 'voltage' could be row labels or counts"),
        ("voltage,pass,fail\n20,5,2\n5,3,4\n", "column 'voltage' could be row labels or counts"),
        ("yes,no,dose\n5,2,10\n3,4,50\n", "column 'dose' could be row labels or counts"),
        ("lab,dose,yes,no\nx,5,2,10\ny,20,4,50\n", "column 'dose' could be row labels or counts"),
        ("day,evening,night\n30,5,2\n20,3,4\n", "column 'day' could be row labels or counts"),
        ("load (kg),red,blue\n20,5,2\n5,3,4\n", "could be row labels or counts"),
        ("treated,cured,Freq\n0,0,12\n0,1,5\n1,0,3\n1,1,9\n", "one line for each cell"),
        (",yes,no,% yes\na,1,3,25\nb,2,2,50\n", "holds shares, not counts"),
        ("a,1,7\nSum,1,7\nTotal,1,7\n", "2 rows are labelled as totals"),
        (",x,y\nTotal,1,7\n", "no counts"),
    ],
)
def test_refusals_name_the_cause(saved, content, cause):
    with pytest.raises(exact.InputError, match=f"t.csv: .*{cause}"):
        exact.read_table(saved("t.csv", content))

"""`exactwalk graver`: the Graver basis of a matrix."""

from exactwalk.bases import IgnoreSideFiles, Limit, Matrix, Output, run
from exactwalk.options import Json


def graver(
    file: Matrix,
    output: Output = None,
    limit: Limit = None,
    ignore_side_files: IgnoreSideFiles = False,
    json: Json = False,
) -> None:
    """The Graver basis of an integer matrix.

    Its moves are those that are no sum of others without cancellation.
    """
    run("graver", file, output, limit, ignore_side_files, json)

"""`exactwalk graver`: the Graver basis of a matrix."""

from exactwalk.bases import IgnoreSideFiles, Limit, Matrix, Output, run
from exactwalk.output import Json


def graver(
    file: Matrix,
    output: Output = None,
    limit: Limit = None,
    ignore_side_files: IgnoreSideFiles = False,
    json: Json = False,
) -> None:
    """The Graver basis of an integer matrix: the moves that are no sum of others without cancellation."""
    run("graver", file, output, limit, ignore_side_files, json)

"""`exactwalk markov`: a minimal Markov basis of a matrix."""

from exactwalk.bases import IgnoreSideFiles, Limit, Matrix, Output, run
from exactwalk.options import Json


def markov(
    file: Matrix,
    output: Output = None,
    limit: Limit = None,
    ignore_side_files: IgnoreSideFiles = False,
    json: Json = False,
) -> None:
    """A minimal Markov basis of an integer matrix.

    Its moves connect every fiber, and none can be dropped.
    """
    run("markov", file, output, limit, ignore_side_files, json)

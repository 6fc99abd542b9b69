"""The exact law of ordinary sampler code, found by running it through every branch of its random choices.

`generator` and `uniform` stand in for NumPy's random numbers, `path` steers one run, `loops` notices when a run is
back in a state that another has been in, and `explore` adds the runs up.
"""

from exact.branching.chance import Chance
from exact.branching.explore import BRANCH_LIMIT, label, labelled, step_chances, step_law

__all__ = ["BRANCH_LIMIT", "Chance", "label", "labelled", "step_chances", "step_law"]

"""Smith normal forms, and the groups Z^n/AZ^n that they describe.

`peeling` removes the unit pivots of a sparse matrix. On the core that is left, `frame` finds a largest nonsingular
block, `torsion` the invariants, and `transforms` the two unimodular matrices. They eliminate only modulo a number
(`residues`), so entries never grow. `thin` finds the invariants of a core that is itself sparse.
"""

from exact.linalg.smith.forms import Cokernel, SmithForm, cokernel, invariant_factors, kernel_basis, smith_form

__all__ = ["Cokernel", "SmithForm", "cokernel", "invariant_factors", "kernel_basis", "smith_form"]

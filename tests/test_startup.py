import subprocess
import sys
from pathlib import Path

import pytest

import exact
import numeric

EXAMPLE = Path(__file__).parents[1] / "examples" / "stanley-1.1.3.csv"


@pytest.mark.parametrize(
    "code",
    [
        "import exact, numeric; exact.MarkovChain",
        "from exactwalk.cli import main; main(['--help'])",
        f"from exactwalk.cli import main; main(['chain', {str(EXAMPLE)!r}])",
    ],
)
def test_neither_numba_nor_sympy_is_loaded(code):
    probe = f"{code}; import sys; print(sorted({{'numba', 'sympy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", probe], encoding="utf-8").splitlines()[-1] == "[]"


@pytest.mark.parametrize("package", [exact, numeric])
def test_every_public_name_loads(package):
    assert all(getattr(package, name) is not None for name in package.__all__)

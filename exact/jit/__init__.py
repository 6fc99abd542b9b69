"""Hot loops written once in Python, and run by numba or by the interpreter, whichever suits the call.

Importing this package, or a module of kernels, does not import numba: the first compiled call does.
"""

from exact.jit.kernel import Kernel, helper, kernel
from exact.jit.words import add, add_low, mul, mul_add, mul_high, mul_low, poll, popcount, sub, trailing_zeros

__all__ = [
    "Kernel",
    "add",
    "add_low",
    "helper",
    "kernel",
    "mul",
    "mul_add",
    "mul_high",
    "mul_low",
    "poll",
    "popcount",
    "sub",
    "trailing_zeros",
]

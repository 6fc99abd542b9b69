import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact.jit import add, add_low, helper, kernel, mul, mul_add, mul_high, mul_low, poll, popcount, sub, trailing_zeros

words = st.integers(-(2**63), 2**63 - 1)


@helper
def square(x):
    return mul(x, x)


@kernel
def alternating_squares(values):
    total = 0
    for i in range(len(values)):
        values[i] = square(values[i])
        total = sub(total, values[i]) if i % 2 else add(total, values[i])
    return total


@kernel
def word_operations(a, b):
    return add_low(a, b), mul_low(a, b), mul_high(a, b), mul_add(b, a, a, b), popcount(a), trailing_zeros(a)


@kernel
def spin(rounds):
    while rounds:
        poll()
        rounds -= 1


@given(st.lists(st.integers(-(2**31), 2**31) | st.integers(-(2**70), 2**70), min_size=1, max_size=6))
def test_exactly_never_wraps_and_leaves_its_input_alone(both_ways, values):
    array = np.array(values, dtype=object)
    assert alternating_squares.exactly(array, steps=1) == sum((-1) ** i * x * x for i, x in enumerate(values))
    assert array.tolist() == values


@given(words, words)
def test_compiled_words_match_the_interpreter(a, b):
    assert word_operations(a, b) == word_operations.interpreted(a, b)


def test_poll_lets_ctrl_c_through():
    spin(1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        spin(10**15)


def test_cache_sees_an_edit_to_a_helper_in_another_file(saved):
    main = saved("main.py", "from exact.jit import kernel\nfrom part import f\nprint(kernel(lambda: f())())")
    for value in ("1", "22"):
        saved("part.py", f"from exact.jit import helper\n@helper\ndef f():\n    return {value}")
        assert subprocess.check_output([sys.executable, main], text=True).strip() == value

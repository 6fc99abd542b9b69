"""The compiled forms of `words`, in LLVM instructions."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from exact.jit import words

_WORD, _DOUBLE_WORD = ir.IntType(64), ir.IntType(128)


def _define(function: Callable[..., Any], emit: Callable[..., Any], returns: Any = types.int64) -> None:
    """Compile a function of integers to what `emit(context, builder, *words)` builds."""

    @functools.wraps(function)
    def result(*kinds: Any) -> Any:
        return returns if all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (context.cast(builder, value, kind, types.int64) for value, kind in zip(values, signature.args))
        return emit(context, builder, *operands)

    type_callable(function)(lambda _: result)
    lower_builtin(function, *[types.Any] * function.__code__.co_argcount)(lower)


def _checked(instruction: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, a: Any, b: Any) -> Any:
        pair = getattr(builder, instruction)(a, b)
        value, overflowed = builder.extract_value(pair, 0), builder.extract_value(pair, 1)
        with cgutils.if_unlikely(builder, builder.or_(overflowed, builder.icmp_signed("==", value, _WORD(-(2**63))))):
            context.call_conv.return_user_exc(builder, OverflowError, ("past 64 bits",))
        return value

    return emit


def _product(builder: Any, a: Any, b: Any) -> Any:
    return builder.mul(builder.sext(a, _DOUBLE_WORD), builder.sext(b, _DOUBLE_WORD))


def _high_word(builder: Any, value: Any) -> Any:
    return builder.trunc(builder.ashr(value, _DOUBLE_WORD(64)), _WORD)


def _mul_add(_: Any, builder: Any, high: Any, low: Any, a: Any, b: Any) -> Any:
    shifted = builder.shl(builder.zext(high, _DOUBLE_WORD), _DOUBLE_WORD(64))
    total = builder.add(builder.or_(shifted, builder.zext(low, _DOUBLE_WORD)), _product(builder, a, b))
    return cgutils.pack_array(builder, [_high_word(builder, total), builder.trunc(total, _WORD)])


_define(words.add, _checked("sadd_with_overflow"))
_define(words.sub, _checked("ssub_with_overflow"))
_define(words.mul, _checked("smul_with_overflow"))
_define(words.add_low, lambda _, builder, a, b: builder.add(a, b))
_define(words.mul_low, lambda _, builder, a, b: builder.mul(a, b))
_define(words.mul_high, lambda _, builder, a, b: _high_word(builder, _product(builder, a, b)))
_define(words.mul_add, _mul_add, types.UniTuple(types.int64, 2))
_define(words.popcount, lambda _, builder, word: builder.ctpop(word))
_define(words.trailing_zeros, lambda _, builder, word: builder.cttz(word, cgutils.false_bit))

type_callable(words.poll)(lambda _: lambda: types.none)


@lower_builtin(words.poll)
def _poll(context: Any, builder: Any, *_: Any) -> Any:
    python = context.get_python_api(builder)
    check = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.IntType(32), []), "PyErr_CheckSignals")
    gil = python.gil_ensure()
    status = builder.call(check, [])
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()

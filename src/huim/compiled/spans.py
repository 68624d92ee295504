"""The type that an array has inside a kernel: a pointer and a length.

Numba's own array is seven words, wraps negative indices on every access, clips every slice, and is a
different type when read-only. None of that is wanted in a search that takes nanoseconds a step.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.extending import NativeValue, lower_builtin, models, register_model, unbox

WORD = ir.IntType(64)


class SpanType(types.IterableType):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Span({dtype})")

    @property
    def iterator_type(self) -> Any:
        return SpanIteratorType(self)


class SpanIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, span: SpanType) -> None:
        self.span = span
        super().__init__(f"iter({span})", span.dtype)


@register_model(SpanType)
class SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: SpanType) -> None:
        super().__init__(manager, span, [("data", types.CPointer(span.dtype)), ("size", types.int64)])


@register_model(SpanIteratorType)
class SpanIteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, iterator: SpanIteratorType) -> None:
        members = [("span", iterator.span), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


def address(context: Any, builder: Any, span: Any, index: Any, count: int = 1) -> Any:
    """Emit the address of `count` elements from `index` on."""
    # Loops over spans are short. This stops LLVM from unrolling them, which also compiles faster.
    builder.function.attributes.add("optsize")
    if context.enable_boundscheck:
        for checked in (index, builder.add(index, WORD(count - 1))):
            cgutils.do_boundscheck(context, builder, checked, builder.extract_value(span, 1))
    return builder.gep(builder.extract_value(span, 0), [index], inbounds=True)


def make_span(context: Any, builder: Any, kind: SpanType, data: Any, size: Any) -> Any:
    pointer = context.get_data_type(kind.dtype).as_pointer()
    return cgutils.make_anonymous_struct(builder, [builder.bitcast(data, pointer), size])


@unbox(SpanType)
def _from_numpy(kind: SpanType, value: Any, c: Any) -> Any:
    array = c.context.make_array(types.Array(kind.dtype, 1, "C"))(c.context, c.builder)
    failed = c.pyapi.numba_array_adaptor(value, c.builder.bitcast(array._getpointer(), c.pyapi.voidptr))
    span = make_span(c.context, c.builder, kind, array.data, array.nitems)
    return NativeValue(span, is_error=cgutils.is_not_null(c.builder, failed))


def _signature_of(operation: Any) -> Any:
    """Register a function that gives an operation's signature when its first argument is a span."""

    def register(rule: Any) -> None:
        def generic(self: Any, arguments: Any, keywords: Any) -> Any:
            return rule(*arguments) if isinstance(arguments[0], SpanType) else None

        template = type(rule.__name__, (templates.AbstractTemplate,), {"generic": generic})
        templates.infer_global(operation)(template)

    return register


@_signature_of(len)
def _length_signature(span: SpanType) -> Any:
    return types.int64(span)


@_signature_of(operator.getitem)
def _get_signature(span: SpanType, index: Any) -> Any:
    return span(span, index) if index == types.slice2_type else span.dtype(span, types.int64)


@_signature_of(operator.setitem)
def _set_signature(span: SpanType, index: Any, value: Any) -> Any:
    return types.none(span, types.int64, span.dtype)


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@lower_builtin(operator.getitem, SpanType, types.int64)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.unpack_value(builder, signature.return_type, address(context, builder, *arguments))


@lower_builtin(operator.setitem, SpanType, types.int64, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    span, index, value = arguments
    context.pack_value(builder, signature.args[2], value, address(context, builder, span, index))
    return context.get_dummy_value()


@lower_builtin(operator.getitem, SpanType, types.slice2_type)
def _slice(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (data, size), (start, stop) = (cgutils.unpack_tuple(builder, value, 2) for value in arguments)
    stop = builder.select(builder.icmp_signed("==", stop, WORD(types.int64.maxval)), size, stop)  # `a[i:]`
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, stop, builder.add(size, WORD(1)))
        cgutils.do_boundscheck(context, builder, start, builder.add(stop, WORD(1)))
    data = builder.gep(data, [start])
    return make_span(context, builder, signature.return_type, data, builder.sub(stop, start))


@lower_builtin("getiter", SpanType)
def _iterate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [arguments[0], cgutils.alloca_once_value(builder, WORD(0))])


@lower_builtin("iternext", SpanIteratorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], arguments[0])
    index = builder.load(iterator.index)
    is_valid = builder.icmp_signed("<", index, builder.extract_value(iterator.span, 1))
    result.set_valid(is_valid)
    with builder.if_then(is_valid):
        place = address(context, builder, iterator.span, index)
        result.yield_(context.unpack_value(builder, signature.args[0].yield_type, place))
        builder.store(builder.add(index, WORD(1), flags=["nsw"]), iterator.index)

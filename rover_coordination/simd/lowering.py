"""Teaches Numba the operations of `scalar` as LLVM vector instructions.

LLVM's own vectoriser gives up on these loops unless their bounds are constants, which would mean
one compilation per team size.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_cast
from numba.core.typeconv import Conversion
from numba.extending import models, register_model, type_callable

from rover_coordination.simd import scalar
from rover_coordination.simd.jit import WIDTH


class LanesType(types.Type):
    """WIDTH values of one type. A number converts to it by filling every lane."""

    def __init__(self, element: Any, llvm_element: Any) -> None:
        self.element, self.llvm = element, ir.VectorType(llvm_element, WIDTH)
        super().__init__(f"lanes({element})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number | types.Boolean) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


class BlockType(types.Type):
    """An index to WIDTH elements: those from `start` on, or those that `listed` names there."""


class BlocksType(types.SimpleIteratorType):
    """An iterator over blocks."""


INT32, INTP = ir.IntType(32), cgutils.intp_t
FLOATS = LanesType(types.float32, ir.FloatType())
INTS = LanesType(types.int32, INT32)
MASK = LanesType(types.boolean, ir.IntType(1))
BLOCK = BlockType("block")
BLOCKS = BlocksType("blocks", BLOCK)
_LIST = [
    ("listed", types.CPointer(types.uint32)),
    ("stop", types.intp),
    ("in_order", types.boolean),
]

register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
register_model(BlockType)(
    lambda manager, kind: models.StructModel(manager, kind, [("start", types.intp), *_LIST])
)
register_model(BlocksType)(
    lambda manager, kind: models.StructModel(
        manager, kind, [("start", types.EphemeralPointer(types.intp)), *_LIST]
    )
)


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _fill(context: Any, builder: Any, given: Any, lanes: LanesType, value: Any) -> Any:
    element = context.cast(builder, value, given, lanes.element)
    first = builder.insert_element(lanes.llvm(ir.Undefined), element, INT32(0))
    return builder.shuffle_vector(first, first, INTS.llvm(None))


def _lanewise(function: Any, arity: int, emit: Callable[..., Any], result: Any = None) -> None:
    """Define `function` where an argument is lanes; `emit(builder, is_float, *vectors)` codes it."""

    def common(*given: Any) -> Any:
        kinds = {kind for kind in given if isinstance(kind, LanesType)}
        return kinds.pop() if len(kinds) == 1 else None

    def typer(a: Any, b: Any = None) -> Any:
        return common(a, b) and (result or common(a, b))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = common(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(
            builder, kind == FLOATS, *(context.cast(builder, *pair, kind) for pair in pairs)
        )

    type_callable(function)(lambda _: typer if arity == 2 else lambda a: typer(a))
    lower_builtin(function, *[LanesType] * arity)(lower)
    for number in (types.Number, types.Boolean) if arity == 2 else ():
        lower_builtin(function, LanesType, number)(lower)
        lower_builtin(function, number, LanesType)(lower)


def _instruction(for_floats: str, for_ints: str) -> Callable[..., Any]:
    return lambda builder, real, *args: getattr(builder, for_floats if real else for_ints)(*args)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: (builder.fcmp_ordered if real else builder.icmp_signed)(
        symbol, a, b
    )


def _choice(symbol: str) -> Callable[..., Any]:
    compare = _comparison(symbol)
    return lambda builder, real, a, b: builder.select(compare(builder, real, a, b), a, b)


def _intrinsic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, real: bool, *vectors: Any) -> Any:
        kind = ir.FunctionType(FLOATS.llvm, [FLOATS.llvm] * len(vectors))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, vectors)

    return emit


def _add(builder: Any, real: bool, a: Any, b: Any) -> Any:
    """Fuse `x * y + z`. Unlike `fastmath`, this goes by the source alone, so all callers agree."""
    for product, rest in ((b, a), (a, b)):
        if getattr(product, "opname", "") == "fmul":
            return _intrinsic("fmuladd")(builder, real, *product.operands, rest)
    return builder.fadd(a, b) if real else builder.add(a, b)


for _name, _for_floats, _for_ints in [
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
    ("rshift", "", "lshr"),
]:
    for _spelling in (f"__{_name}__", f"__i{_name}__"):
        _lanewise(getattr(operator, _spelling), 2, _instruction(_for_floats, _for_ints))
for _name, _symbol in dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=").items():
    _lanewise(getattr(operator, _name), 2, _comparison(_symbol), MASK)
_lanewise(operator.add, 2, _add)
_lanewise(operator.iadd, 2, _add)
_lanewise(operator.neg, 1, _instruction("fneg", "neg"))
_lanewise(abs, 1, _intrinsic("fabs"))
_lanewise(scalar.sqrt, 1, _intrinsic("sqrt"))
_lanewise(scalar.minimum, 2, _choice("<"))
_lanewise(scalar.maximum, 2, _choice(">"))
_lanewise(scalar.to_float, 1, lambda builder, _, n: builder.sitofp(n, FLOATS.llvm), FLOATS)
_lanewise(scalar.to_int, 1, lambda builder, _, n: n)
_lanewise(
    scalar.any_lane,
    1,
    lambda builder, _, mask: cgutils.is_true(builder, builder.bitcast(mask, ir.IntType(WIDTH))),
    types.boolean,
)


@type_callable(scalar.where)
def _type_where(context: Any) -> Any:
    def typer(condition: Any, yes: Any, no: Any) -> Any:
        whole = all(kind == INTS or isinstance(kind, types.Integer) for kind in (yes, no))
        return INTS if whole else FLOATS

    return typer


@lower_builtin(scalar.where, types.Any, types.Any, types.Any)
def _where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    wanted = (MASK, signature.return_type, signature.return_type)
    casts = zip(values, signature.args, wanted, strict=True)
    return builder.select(*(context.cast(builder, *cast) for cast in casts))


type_callable(scalar.blocks)(lambda _: lambda count: BLOCKS)
type_callable(scalar.listed_blocks)(lambda _: lambda elements, in_order: BLOCKS)


@lower_builtin(scalar.blocks, types.Integer)
@lower_builtin(scalar.listed_blocks, types.Array, types.Boolean)
def _blocks(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    blocks = context.make_helper(builder, BLOCKS)
    blocks.start = cgutils.alloca_once_value(builder, INTP(0))
    if len(values) == 1:
        blocks.stop = context.cast(builder, values[0], signature.args[0], types.intp)
        blocks.in_order = cgutils.true_bit
    else:
        elements = context.make_array(signature.args[0])(context, builder, values[0])
        blocks.listed, blocks.stop, blocks.in_order = elements.data, elements.nitems, values[1]
    return blocks._getvalue()


@lower_builtin("iternext", BlocksType)
@iternext_impl(RefType.UNTRACKED)
def _next_block(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    blocks = context.make_helper(builder, BLOCKS, values[0])
    block = context.make_helper(builder, BLOCK)
    block.start = start = builder.load(blocks.start)
    block.listed, block.stop, block.in_order = blocks.listed, blocks.stop, blocks.in_order
    builder.store(builder.add(start, INTP(WIDTH)), blocks.start)
    result.set_valid(builder.icmp_signed("<", start, blocks.stop))
    result.yield_(block._getvalue())


def _lanes_of(array: Any, index: Any) -> Any:
    """The lanes that `array[index]` holds, if `index` is a block of a contiguous row."""
    if index == BLOCK and isinstance(array, types.Array) and (array.ndim, array.layout) == (1, "C"):
        return {types.float32: FLOATS, types.int32: INTS}.get(array.dtype)
    return None


type_callable(operator.getitem)(lambda _: _lanes_of)
type_callable(operator.setitem)(
    lambda _: lambda array, index, value: _lanes_of(array, index) and types.none
)


@lower_builtin(operator.getitem, types.Array, BlockType)
@lower_builtin(operator.setitem, types.Array, BlockType, types.Any)
def _access(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Copy a block of an array into a register, or the other way."""
    kind, writing = _lanes_of(*signature.args[:2]), len(values) == 3
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    block = context.make_helper(builder, BLOCK, values[1])
    register = cgutils.alloca_once(builder, kind.llvm)
    if writing:
        builder.store(context.cast(builder, values[2], signature.args[2], kind), register)

    def copy(element: Any, slot: Any) -> None:
        source, target = (slot, element) if writing else (element, slot)
        builder.store(builder.load(source, align=4), target, align=4)

    with builder.if_else(block.in_order, likely=True) as (side_by_side, scattered):
        with side_by_side:
            copy(builder.bitcast(builder.gep(data, [block.start]), register.type), register)
        with scattered:
            last = builder.sub(block.stop, INTP(1))
            slots = builder.bitcast(register, data.type)
            with cgutils.for_range(builder, INTP(WIDTH)) as lane:
                place = builder.add(block.start, lane.index)
                place = builder.select(builder.icmp_signed("<", place, last), place, last)
                index = builder.load(builder.gep(block.listed, [place]))
                copy(builder.gep(data, [index]), builder.gep(slots, [lane.index]))
    return context.get_dummy_value() if writing else builder.load(register)

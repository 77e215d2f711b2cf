"""Teaches Numba the operations of `scalar` as LLVM vector instructions.

LLVM's own vectoriser gives up on these loops unless their bounds are constants, which would mean
one compilation per team size.
"""

import math
import operator
from functools import partial
from typing import Any, NamedTuple

from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_cast
from numba.core.typeconv import Conversion
from numba.extending import models, overload, register_model, type_callable

from rover_coordination.simd import scalar
from rover_coordination.simd.jit import INLINED, WIDTH


class LanesType(types.Type):
    """WIDTH values of one type. One of `numbers` converts to it by filling every lane."""

    def __init__(self, element: Any, llvm_element: Any, numbers: Any) -> None:
        self.element, self.llvm, self.numbers = element, ir.VectorType(llvm_element, WIDTH), numbers
        super().__init__(f"lanes({element})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, self.numbers) else None

    def holding(self, *given: Any) -> "LanesType":
        """This type, unless a value would be cut short to fit it."""
        for other in given:
            if other != self and not isinstance(other, self.numbers):
                raise TypingError(f"cannot combine {self} with {other}; use to_float or where")
        return self

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


class BlockType(types.Type):
    """An index to WIDTH elements: those from `start` on, or those that `listed` names there."""


class BlocksType(types.SimpleIteratorType):
    """An iterator over blocks."""


INT32, INTP = ir.IntType(32), cgutils.intp_t
FLOATS = LanesType(types.float32, ir.FloatType(), (types.Float, types.Integer, types.Boolean))
INTS = LanesType(types.int32, INT32, (types.Integer, types.Boolean))
MASK = LanesType(types.boolean, ir.IntType(1), types.Boolean)
UNPADDED = (
    "an array that a block indexes is not padded to whole blocks; make it with floats or ints"
)
BLOCK = BlockType("block")
BLOCKS = BlocksType("blocks", BLOCK)


def _register_fields(kind: type, start: Any) -> None:
    listed = types.CPointer(types.uint32)
    fields = dict(start=start, listed=listed, stop=types.intp, in_order=types.boolean)
    register_model(kind)(partial(models.StructModel, members=list(fields.items())))


register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_register_fields(BlockType, types.intp)
_register_fields(BlocksType, types.EphemeralPointer(types.intp))


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _fill(context: Any, builder: Any, given: Any, lanes: LanesType, value: Any) -> Any:
    element = context.cast(builder, value, given, lanes.element)
    first = builder.insert_element(lanes.llvm(ir.Undefined), element, INT32(0))
    return builder.shuffle_vector(first, first, INTS.llvm(None))


def _lanewise(function: Any, arity: int, emitters: dict[Any, Any], result: Any = None) -> None:
    """Define `function` for the types of lanes that have an `emit(builder, *vectors)` to code it."""

    def common(*given: Any) -> Any:
        kind = next((kind for kind in given if isinstance(kind, LanesType)), None)
        if kind and kind not in emitters:
            raise TypingError(f"{function.__name__} does not take {kind}")
        return kind and kind.holding(*given)

    def typer(*given: Any) -> Any:
        return common(*given) and (result or common(*given))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, pairs = common(*signature.args), zip(values, signature.args, strict=True)
        return emitters[kind](builder, *(context.cast(builder, *pair, kind) for pair in pairs))

    type_callable(function)(
        lambda _: (lambda a, b: typer(a, b)) if arity == 2 else lambda a: typer(a)
    )
    lower_builtin(function, *[LanesType] * arity)(lower)
    for number in (types.Number, types.Boolean) if arity == 2 else ():
        lower_builtin(function, LanesType, number)(lower)
        lower_builtin(function, number, LanesType)(lower)


def _compare(symbol: str, builder: Any, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if a.type == FLOATS.llvm else builder.icmp_signed)(symbol, a, b)


def _choose(symbol: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(symbol, builder, a, b), a, b)


def _intrinsic(name: str, builder: Any, *vectors: Any) -> Any:
    kind = ir.FunctionType(FLOATS.llvm, [FLOATS.llvm] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, vectors)


def _add(builder: Any, a: Any, b: Any) -> Any:
    """Fuse `x * y + z`. Unlike `fastmath`, this goes by the source alone, so all callers agree."""
    for product, rest in ((b, a), (a, b)):
        if getattr(product, "opname", "") == "fmul":
            return _intrinsic("fmuladd", builder, *product.operands, rest)
    return builder.fadd(a, b)


def _any(builder: Any, mask: Any) -> Any:
    return cgutils.is_true(builder, builder.bitcast(mask, ir.IntType(WIDTH)))


_OPERATORS: dict[str, dict[Any, Any]] = {
    "add": {FLOATS: _add, INTS: Builder.add},
    "sub": {FLOATS: Builder.fsub, INTS: Builder.sub},
    "mul": {FLOATS: Builder.fmul, INTS: Builder.mul},
    "truediv": {FLOATS: Builder.fdiv},
    "and": {INTS: Builder.and_, MASK: Builder.and_},
    "or": {INTS: Builder.or_, MASK: Builder.or_},
    "xor": {INTS: Builder.xor, MASK: Builder.xor},
    "rshift": {INTS: Builder.lshr},
}
for _name, _emitters in _OPERATORS.items():
    for _spelling in (f"__{_name}__", f"__i{_name}__"):
        _lanewise(getattr(operator, _spelling), 2, _emitters)
for _name, _symbol in dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=").items():
    _kinds = (FLOATS, INTS, MASK) if _name in ("eq", "ne") else (FLOATS, INTS)
    _lanewise(getattr(operator, _name), 2, dict.fromkeys(_kinds, partial(_compare, _symbol)), MASK)
_lanewise(operator.neg, 1, {FLOATS: Builder.fneg, INTS: Builder.neg})
_lanewise(abs, 1, {FLOATS: partial(_intrinsic, "fabs")})
for _root in (scalar.sqrt, math.sqrt):
    _lanewise(_root, 1, {FLOATS: partial(_intrinsic, "sqrt")})
for _function, _symbol in ((scalar.minimum, "<"), (min, "<"), (scalar.maximum, ">"), (max, ">")):
    _lanewise(_function, 2, dict.fromkeys((FLOATS, INTS), partial(_choose, _symbol)))
_lanewise(scalar.to_float, 1, {INTS: partial(Builder.sitofp, typ=FLOATS.llvm)}, FLOATS)
_lanewise(scalar.to_int, 1, {INTS: lambda builder, whole: whole})
_lanewise(scalar.any_lane, 1, {MASK: _any}, types.boolean)
type_callable(scalar.any_lane)(lambda _: lambda one: one if one == types.boolean else None)
lower_builtin(scalar.any_lane, types.boolean)(lambda context, builder, signature, values: values[0])


@type_callable(scalar.where)
def _type_where(context: Any) -> Any:
    def typer(condition: Any, yes: Any, no: Any) -> Any:
        if not any(isinstance(kind, LanesType) for kind in (condition, yes, no)):
            return MASK.holding(condition) and context.unify_types(yes, no)
        whole = all(kind == INTS or isinstance(kind, types.Integer) for kind in (yes, no))
        return MASK.holding(condition) and (INTS if whole else FLOATS).holding(yes, no)

    return typer


@lower_builtin(scalar.where, types.Any, types.Any, types.Any)
def _where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    result = signature.return_type
    wanted = (MASK if isinstance(result, LanesType) else types.boolean, result, result)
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


def _type_store(array: Any, index: Any, value: Any) -> Any:
    return (kind := _lanes_of(array, index)) and kind.holding(value) and types.none


type_callable(operator.getitem)(lambda _: _lanes_of)
type_callable(operator.setitem)(lambda _: _type_store)


@lower_builtin(operator.getitem, types.Array, BlockType)
@lower_builtin(operator.setitem, types.Array, BlockType, types.Any)
def _access(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Copy a block of an array into a register, or the other way."""
    kind, writing = _lanes_of(*signature.args[:2]), len(values) == 3
    array = context.make_array(signature.args[0])(context, builder, values[0])
    data, block = array.data, context.make_helper(builder, BLOCK, values[1])
    # This is the same for all of a loop's blocks, so the compiler can take it out of the loop.
    in_whole_blocks = builder.and_(array.nitems, INTP(-WIDTH))
    with cgutils.if_unlikely(builder, builder.icmp_signed("<", in_whole_blocks, block.stop)):
        context.call_conv.return_user_exc(builder, IndexError, (UNPADDED,))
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


class Column(NamedTuple):
    """What `scalar.column` is for a block."""

    tables: Any
    block: Any
    shape: tuple[int, int]


def _is_column(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is Column


@overload(scalar.column, jit_options=INLINED, strict=False)
def _column(tables: Any, block: Any) -> Any:
    return lambda tables, block: Column(tables, block, tables.shape[:2])


@overload(operator.getitem, jit_options=INLINED, strict=False)
def _read_cell(column: Any, cell: Any) -> Any:
    if _is_column(column) and isinstance(cell, types.BaseTuple):
        return lambda column, cell: column.tables[cell[0]][cell[1]][column.block]
    return None


@overload(operator.setitem, jit_options=INLINED, strict=False)
def _write_cell(column: Any, cell: Any, value: Any) -> Any:
    def write(column: Any, cell: Any, value: Any) -> None:
        column.tables[cell[0]][cell[1]][column.block] = value

    return write if _is_column(column) else None


def for_lanes(function: Any, substitute: Any) -> None:
    def choose(*given: Any) -> Any:
        return (lambda *given: substitute(*given)) if FLOATS in given else None

    overload(function, jit_options=INLINED, strict=False)(choose)

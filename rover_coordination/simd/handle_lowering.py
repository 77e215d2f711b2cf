"""Teaches Numba the classes of `handles`. In compiled code, each is just its address."""

import operator
from typing import Any

from numba import types
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing import signature
from numba.extending import NativeValue, models, register_model, type_callable, unbox


class TableType(types.Type):
    def __init__(self, row: Any) -> None:
        self.row = row
        super().__init__(f"table({row})")

    @property
    def key(self) -> Any:
        return self.row

    def row_bytes(self) -> int:
        context = cpu_target.target_context
        return int(context.get_abi_sizeof(context.get_data_type(self.row)))


class CallbackType(types.Callable):
    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments
        super().__init__(f"callback{arguments}")

    def get_call_type(self, context: Any, given: Any, keywords: Any) -> Any:
        return signature(types.none, *self.arguments, recvr=self)

    def get_call_signatures(self) -> Any:
        return [signature(types.none, *self.arguments)], False

    def get_impl_key(self, signature: Any) -> Any:
        return CallbackType


register_model(TableType)(models.OpaqueModel)
register_model(CallbackType)(models.OpaqueModel)


@unbox(TableType)
@unbox(CallbackType)
def _address(kind: Any, handle: Any, context: Any) -> Any:
    number = context.pyapi.object_getattr_string(handle, "address")
    address = context.pyapi.long_as_voidptr(number)
    context.pyapi.decref(number)
    return NativeValue(address)


def _row_type(table: Any, index: Any) -> Any:
    return table.row if isinstance(table, TableType) and isinstance(index, types.Integer) else None


type_callable(operator.getitem)(lambda _: _row_type)
type_callable(operator.setitem)(
    lambda _: lambda table, index, row: types.none if _row_type(table, index) == row else None
)


@lower_builtin(operator.getitem, TableType, types.Integer)
@lower_builtin(operator.setitem, TableType, types.Integer, types.Any)
def _access(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = signature.args[0].row
    first = builder.bitcast(values[0], context.get_data_type(row).as_pointer())
    place = builder.gep(first, [values[1]])
    if len(values) == 2:
        return context.unpack_value(builder, row, place)
    context.pack_value(builder, row, values[2], place)
    return context.get_dummy_value()


@lower_builtin(CallbackType, CallbackType, types.VarArg(types.Any))
def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """By Numba's own convention, so that the function's exceptions reach Python."""
    convention, kinds = context.call_conv, signature.args[1:]
    kind = convention.get_function_type(types.none, kinds)
    function = builder.bitcast(values[0], kind.as_pointer())
    status, _ = convention.call_function(builder, function, types.none, kinds, values[1:])
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return context.get_dummy_value()

"""Calling Python from a kernel, which keeps a deep recursion where stopping the kernel would lose it."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_Pointer = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class Callback:
    """A function of a whole number, which says whether the kernel must return. So must it after an `error`.

    Give it only to a kernel off the main thread, since ctypes would swallow a Ctrl-C.
    """

    def __init__(self, function: Callable[[int], bool]) -> None:
        self.error: BaseException | None = None
        self._function, self._pointer = function, _Pointer(self._call)
        self.address = ctypes.cast(self._pointer, ctypes.c_void_p).value or 0

    def _call(self, argument: int) -> bool:
        try:
            return self._function(argument)
        except BaseException as error:
            self.error = error
            return True


def _call_back(context: Any, address: Any, argument: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        word = ir.IntType(64)
        return builder.call(builder.inttoptr(args[0], ir.FunctionType(word, [word]).as_pointer()), [args[1]])

    return types.int64(types.int64, types.int64), build


call_back: Any = intrinsic(_call_back)  # Takes a `Callback`'s address and its argument.

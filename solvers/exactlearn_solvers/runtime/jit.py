"""How kernels are compiled: cached on disk, announced once, open to Ctrl-C, and not charged to the job that waits.

All that relies on Numba's internals is here. It changes our own kernels only, and nothing global.
"""

import hashlib
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from time import monotonic
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.imputils import impl_ret_borrowed, lower_cast, lower_getattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from exactlearn_solvers.runtime.background import Background
from exactlearn_solvers.runtime.limits import thread_clock

njit: Any = numba.njit  # Its type hints leave out the options that drop wrappers and reference counts.
Function = TypeVar("Function", bound=Callable[..., Any])
CONSTANTS = (int, float, str, tuple, np.generic, np.dtype, np.ndarray)  # Numba freezes such globals into the code.

_in_progress: list[Any] = []  # Our functions that are being compiled, callers first. Numba's lock guards it.
_referenced: set[Any] = set()
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and may allocate arrays."""
    return _cached(function, _Whole, nogil=True)


def lean_kernel(function: Function) -> Function:
    """Compile a function that Python calls and that allocates nothing, so arrays need no reference counts."""
    return _cached(function, _Whole, nogil=True, _nrt=False)


def large_kernel(function: Function) -> Function:
    """As `lean_kernel`, for much code with short loops. Unrolling them would double LLVM's time and gain nothing."""
    return _cached(function, _Rolled, nogil=True, _nrt=False)


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing and that only kernels call. Python must never call it."""
    return _for_kernels(function, _nrt=False)


def allocating(function: Callable[..., Any]) -> Any:
    """As `inner`, for a function that allocates arrays."""
    return _for_kernels(function, _nrt=True)


def inlined(function: Callable[..., Any]) -> Any:
    """As `inner`, for a function whose call would cost much beside its work."""
    compiled = inner(function)
    compiled.targetoptions["forceinline"] = True
    return compiled


def by_reference(named_tuple: Function) -> Function:
    """Have `inner` functions take this class of named tuples by its address. They can then only read its fields."""
    _referenced.add(named_tuple)
    return named_tuple


def _for_kernels(function: Any, **options: bool) -> Any:
    compiled = _dispatcher(function, _Part, no_cpython_wrapper=True, **options)
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(_as_passed, args)), kws)
    return compiled


def _as_passed(kind: Any) -> Any:
    if getattr(kind, "instance_class", None) in _referenced:
        return _Reference(kind)
    return numba.types.unliteral(kind)  # Numba would compile a function again for every constant that it is passed.


def _cached(function: Any, library: type, **options: bool) -> Any:
    # Numba names a cache file after the function and watches only its own source file, not its callees'.
    function.__qualname__ += "_" + _fingerprint(function.__module__)
    try:
        compiled = _dispatcher(function, library, cache=True, **options)
    except RuntimeError:  # No folder is writable, so every process compiles for itself.
        compiled = _dispatcher(function, library, **options)
    compiled._compile_for_args = partial(_first_call, compiled._compile_for_args)
    return compiled


def _dispatcher(function: Any, library: type, **options: bool) -> Any:
    compiled = njit(no_cfunc_wrapper=True, error_model="numpy", pipeline_class=partial(_Pipeline, library), **options)(
        function
    )
    compiled._compiler.compile = partial(_cache_miss, compiled._compiler.compile)
    return compiled


class _Part(JITCodeLibrary):
    """The code of an `inner` function, which waits for the kernel that takes it in.

    Numba would optimise it and make machine code of it, and do both again in each function above it.
    """

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # Only calls from Python need an environment.

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _Whole(JITCodeLibrary):
    """The code of a kernel. Its callees are private to it, so that LLVM may drop the arguments that they ignore."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = llvm.Linkage.internal
        self.run_passes()

    def run_passes(self) -> None:
        super()._optimize_final_module()


class _Rolled(_Whole):
    def run_passes(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_unrolling = tuning.loop_interleaving = False
        passes = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes.getModulePassManager().run(self._final_module, passes)


class _Pipeline(Compiler):
    """Numba's own, but for the class of the library that takes the code."""

    def __init__(self, library: type, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.library = library

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _first_call(load_or_compile: Callable[..., Any], *arguments: Any) -> Any:
    """Get a kernel ready on another thread. A Ctrl-C inside Numba can be lost, or leave LLVM broken."""
    clock, abandoned = thread_clock(), threading.Event()

    def work() -> Any:
        _abandoned.set(abandoned)
        return load_or_compile(*arguments)

    try:
        ready, before = Background(work), monotonic()
        while not ready.wait():
            now = monotonic()
            if _in_progress:  # Loading from the cache and waiting for a user's compile do count.
                clock.excused += now - before
            before = now
    finally:
        abandoned.set()
    return ready.result()


def _cache_miss(compile_now: Callable[..., Any], *signature: Any) -> Any:
    """Compile a kernel or one of its callees, unless nobody waits for it any longer."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise KeyboardInterrupt
    _announce()
    _in_progress.append(compile_now)
    try:
        return compile_now(*signature)
    finally:
        _in_progress.pop()


@cache
def _announce() -> None:
    print("exactlearn: compiling, which is needed only once", file=sys.stderr, flush=True)


@cache
def _fingerprint(name: str) -> str:
    """Hash a module's source and constants, and likewise each of our modules that its kernels can reach."""
    module = sys.modules[name]
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    if name == __name__:
        return digest.hexdigest()
    reached = {"exactlearn_solvers.bits.intrinsics", __name__}
    for label, value in vars(module).items():
        if isinstance(value, ModuleType):
            reached.add(value.__name__)
        elif hasattr(value, "py_func") or hasattr(value, "_fields"):
            reached.add(value.__module__)
        elif isinstance(value, CONSTANTS) and not label.startswith("__"):
            digest.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
    for other in sorted(reached - {name}):
        if other.startswith("exactlearn") and other in sys.modules:
            digest.update(_fingerprint(other).encode())
    return digest.hexdigest()[:8]


# Tuples that are passed `by_reference`. Numba would pass seven words for each array, and emit code for each word.


class _Reference(numba.types.Type):
    def __init__(self, whole: Any) -> None:
        self.whole = whole
        super().__init__(f"Reference({whole})")

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if other == self.whole else None


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.whole).get_value_type().as_pointer())

    def from_argument(self, _: Any, address: Any) -> Any:
        address.add_attribute("noalias")  # No store changes the tuple, so its fields may stay in registers.
        return address


@infer_getattr
class _FieldType(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return dict(zip(kind.whole.fields, kind.whole)).get(name)


@lower_getattr_generic(_Reference)
def _load_field(target: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    index = kind.whole.fields.index(name)
    field = builder.load(cgutils.gep_inbounds(builder, address, 0, index))
    return impl_ret_borrowed(target, builder, kind.whole[index], field)


@lower_cast(numba.types.BaseNamedTuple, _Reference)
def _take_address(_: Any, builder: Any, __: Any, ___: Any, whole: Any) -> Any:
    return cgutils.alloca_once_value(builder, whole)


# What intrinsics need of Numba's code generator, `target`.


def first_element(target: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Emit a pointer to an array's data."""
    return target.make_array(array_type)(target, builder, array).data


def has_feature(target: Any, feature: str) -> bool:
    """Whether the processor that is compiled for has a feature, by LLVM's name for it."""
    return f"+{feature}" in target.codegen().magic_tuple()[2].split(",")


def emit_call(target: Any, builder: Any, function: Callable[..., Any], signature: Any, arguments: Any) -> Any:
    """Compile a Python function, and emit a call to it."""
    return target.compile_internal(builder, function, signature, arguments)

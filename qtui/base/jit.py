"""One source, two speeds: functions that run as plain Python or compiled by numba.

numba is imported only when something is first compiled, so small jobs never wait for it.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, TypeVarTuple

import numpy as np

from qtui.base.arrays import as_index
from qtui.base.kernel_folders import folder_for
from qtui.base.stopwatch import Stopwatch
from qtui.base.structures import with_structures

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Key = TypeVarTuple("Key")

# About how many cells plain Python visits in the time that numba takes to load.
HEAVY = 60_000
COMPILED_SLICE, PLAIN_SLICE = 2**20, 2**12  # Updates.
# Without reference counting (_nrt), passing arrays between small functions costs nothing.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

time_compiling = Stopwatch()  # Loading included.
_unregistered: list[Callable[..., Any]] = []
_registering = threading.Lock()
_eager = ContextVar("eager", default=False)


def jitable(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Let kernels call this function. It stays plain Python, and must not allocate arrays."""
    _unregistered.append(function)
    return function


def built_once(build: Callable[[*Key], Result]) -> Callable[[*Key], Result]:
    """Like functools.cache, but threads that ask at the same moment get the same object."""
    remembered: Callable[..., Result] = cache(build)
    building = threading.RLock()

    @wraps(build)
    def built(*key: *Key) -> Result:
        with building:
            return remembered(*key)

    return built


@contextmanager
def eagerly(wanted: bool = True) -> Iterator[None]:
    """Compile every kernel used within, however small its job."""
    token = _eager.set(wanted or _eager.get())
    try:
        yield
    finally:
        _eager.reset(token)


class Kernel(Generic[Parameters, Result]):
    """A function that is compiled as a whole. Its types never vary, and it makes no arrays."""

    is_cached = True
    # Steps of learning to take as Python. They last about a second, which is far less than
    # compiling takes. Loading a stored kernel takes as long as half of them.
    patience = 2**17

    def __init__(self, function: Callable[Parameters, Result], variant: str = "") -> None:
        self._function = function
        self._variant = variant
        self._dispatcher: Any = None
        self.plain_steps = 0  # Taken so far, as counted by whoever asks `is_worth_compiling`.
        # The random generator overflows on purpose, and values may be infinite.
        self.plain: Callable[Parameters, Result] = np.errstate(all="ignore")(self._interpret)

    @property
    def ready(self) -> bool:
        """Whether a compiled call would start at once."""
        return self._dispatcher is not None and bool(self._dispatcher.overloads)

    @cached_property
    def is_stored(self) -> bool:
        """Whether an earlier process compiled it, so that it need only be loaded."""
        return self.is_cached and any(self._folder.glob("*.nbc"))

    @property
    def is_prepared(self) -> bool:
        """Whether no compiling is left to do."""
        return self.ready

    @property
    def slice(self) -> int:
        """About how many updates it makes in a few hundredths of a second."""
        return COMPILED_SLICE if self.ready else PLAIN_SLICE

    def is_worth_compiling(self, steps_ahead: float) -> bool:
        """For a job of unknown length, which begins as Python and may prove long.

        Once numba is loaded, most of the usual wait is over.
        """
        steps = self.plain_steps + steps_ahead
        is_long = steps > self.patience or (steps > self.patience / 2 and self.is_stored)
        return is_long or _eager.get() or "numba" in sys.modules

    def suited_to(self, work: float) -> Callable[Parameters, Result]:
        """Whichever form will finish this much work sooner."""
        return self.compiled if work >= HEAVY or self.ready or _eager.get() else self.plain

    @property
    def compiled(self) -> Callable[Parameters, Result]:
        if self._dispatcher is None:
            with _registering, time_compiling.running():
                self._dispatcher = self._dispatcher or self._dispatch()
        return self._dispatcher  # type: ignore[no-any-return]

    @property
    def _name(self) -> str:
        return f"{self._function.__name__}_{self._variant}"

    @property
    def _folder(self) -> Path:
        return folder_for(f"{self._function.__module__}.{self._name}")

    def _interpret(self, *arguments: Parameters.args, **named: Parameters.kwargs) -> Result:
        return self._function(*with_structures(arguments), **named)

    def _dispatch(self) -> Any:
        import numba

        from qtui.base.kernel_cache import KernelCache

        while _unregistered:
            _inliner()(_unregistered.pop())

        # numba names the machine code after the function, and no two variants may share a name.
        source: Any = self._function
        copy = FunctionType(source.__code__, source.__globals__, closure=source.__closure__)
        copy.__qualname__ = self._name
        dispatcher = numba.njit(nogil=True, **OPTIONS)(copy)
        dispatcher.compile = time_compiling.running()(dispatcher.compile)
        if self.is_cached:
            with suppress(RuntimeError):  # No folder is writable, so it compiles each time.
                dispatcher._cache = KernelCache(copy, self._folder)
        return dispatcher


@cache
def _inliner() -> Any:
    """What makes a function known to numba."""
    from numba.extending import overload, register_jitable

    options = {"forceinline": True, **OPTIONS}
    overload(as_index, options, strict=False)(lambda number: lambda number: np.uint32(number))
    return register_jitable(**options)

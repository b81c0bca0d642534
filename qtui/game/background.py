"""Work that goes on beside the screen, and never holds it up or keeps it from closing."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from qtui.analysis.warming import warm_up, warm_up_learning
from qtui.training.trainer import Trainer

Result = TypeVar("Result")
THREAD_NAME = "qtui-background"
PAINTING = 0.1  # Seconds.

_THRESHOLDS = gc.get_threshold()
_warming: dict[object, Future[None]] = {}


def in_background(work: Callable[[], Result]) -> Future[Result]:
    future: Future[Result] = Future()
    # The thread empties this list, so that an error's traceback leads back to no future.
    waiting = [future]

    def run() -> None:
        try:
            result = work()
        except BaseException as error:  # Whoever asks for the result gets it raised.
            waiting.pop().set_exception(error)
        else:
            waiting.pop().set_result(result)

    threading.Thread(target=run, name=THREAD_NAME, daemon=True).start()
    return future


def is_busy() -> bool:
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())


def set_libraries_aside() -> None:
    """Hide all that exists from the garbage collector. For just after a large library has loaded.

    The objects of Textual and numba live for ever, and each sifting of them drops several frames.
    """
    gc.freeze()


def compiling(trainer: Trainer, *, with_judge: bool = True) -> None:
    """Start compiling for this trainer, once. Until it is done, the loop runs as Python."""
    settings, level, world = trainer.settings, trainer.level, trainer.world
    key = trainer.kernel, with_judge and (world.is_random, world.has_one_start)
    if key not in _warming:
        warm = warm_up if with_judge else warm_up_learning
        _warming[key] = in_background(lambda: _after_painting(lambda: warm(settings, level)))
    if _warming[key].done() and _warming[key].exception():
        _warming.pop(key).result()  # Raises what went wrong. The next call tries again.


def _after_painting(load: Callable[[], None]) -> None:
    """A screen asks in its first frame, which would be late if it had to share the interpreter."""
    time.sleep(PAINTING)
    # Sifting all that a compiler has made so far stops every thread, for a tenth of a second.
    gc.set_threshold(*_THRESHOLDS[:2], 10**6)
    try:
        load()
    finally:
        gc.set_threshold(*_THRESHOLDS)
    set_libraries_aside()

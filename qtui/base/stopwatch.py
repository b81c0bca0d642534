"""Adding up the time spent on one kind of work."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self, leaving_out: Stopwatch | None = None) -> None:
        self.seconds, self._left_out = 0.0, leaving_out

    @contextmanager
    def running(self) -> Iterator[None]:
        began = self._now()
        yield
        self.seconds += self._now() - began

    def _now(self) -> float:
        return time.perf_counter() - (self._left_out.seconds if self._left_out else 0)

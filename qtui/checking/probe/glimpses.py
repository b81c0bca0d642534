"""Which steps of a skim are watched after all, so that each frame has a table to show."""

from __future__ import annotations

import time

GLIMPSE = 2  # Steps: one brings the table up to date, and one shows an update.
SHORTEST_GAP, LONGEST_GAP = 0.012, 0.1  # Seconds.
REST = 4  # Between glimpses, as a multiple of the time that one takes. A large table is slow.


class Glimpses:
    def __init__(self) -> None:
        self._began, self._taken = 0.0, 0
        self._due = time.monotonic() + SHORTEST_GAP

    def include_next_step(self) -> bool:
        now = time.monotonic()
        if self._taken == GLIMPSE:
            gap = min(max(SHORTEST_GAP, REST * (now - self._began)), LONGEST_GAP)
            self._taken, self._due = 0, now + gap
        if now < self._due:
            return False
        self._began = self._began if self._taken else now
        self._taken += 1
        return True

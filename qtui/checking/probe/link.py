"""The line to qtui: records go out, orders come in, and the script ends when qtui does."""

from __future__ import annotations

import json
import os
import queue
import signal
import threading
import time
from typing import Any

BATCH, LONGEST_WAIT = 256, 0.05  # Records, and seconds.
NO_KEYBOARD = "qtui gives a script no keyboard"


class Link:
    def __init__(self) -> None:
        self._out, incoming = os.dup(1), os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # All that the script prints goes one way, in order.
        self._records: list[Any] = []
        self._flushed = time.monotonic()
        self.is_called_back = False  # The rest of the order in hand is not wanted.
        self._orders: queue.Queue[Any] = queue.Queue()
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()

    def send(self, *record: Any) -> None:
        self._records.append(record)
        if len(self._records) >= BATCH or time.monotonic() - self._flushed > LONGEST_WAIT:
            self.flush()

    def flush(self) -> None:
        records, self._records, self._flushed = self._records, [], time.monotonic()
        # The first newline closes any line that a signal cut short.
        data = memoryview(f"\n{json.dumps(records, check_circular=False)}\n".encode())
        while data:
            data = data[os.write(self._out, data) :]

    def order(self) -> Any:
        self.flush()
        return self._orders.get()

    def _listen(self, incoming: int) -> None:
        for line in os.fdopen(incoming, "rb"):
            order = json.loads(line)
            self.is_called_back = order is None
            if order:
                self._orders.put(order)
        os._exit(1)


def post_guard(lifeline: int) -> None:
    """Fork a process that kills our whole group once qtui lets go of the lifeline.

    A thread would not do: it cannot run while the script is stuck inside a library.
    """
    if not os.fork():
        os.closerange(0, 3)
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)

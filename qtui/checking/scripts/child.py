"""A script in a process of its own, which goes only as far as it is told."""

from __future__ import annotations

import codecs
import json
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from qtui.base.errors import InputError
from qtui.base.shell import WINDOWS
from qtui.checking.scripts.records import Ended, Output, Record, decoded
from qtui.checking.scripts.script import Script, interpreter

START = Path(__file__).parents[1] / "probe" / "start.py"
NO_WINDOWS = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
MOST_BATCHES = 64  # Unread. Past that the pipes fill, and the script waits.


class Child:
    """Read records until `Waiting`, answer with one `watch` or `skip`, and so on until `Ended`.

    The first `Waiting` comes at the script's first step. Giving no order is a pause.
    """

    def __init__(self, script: Script) -> None:
        job = {
            "path": script.file,
            "cells": None if script.cells is None else list(script.cells.items()),
            "table": script.table,
            "arguments": list(script.arguments),
        }
        python = interpreter(script.python)
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        try:
            self._process = subprocess.Popen(
                [python, "-u", str(START), *([] if WINDOWS else [str(theirs)])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=None if script.cells is None else Path(script.file).parent,
                env=os.environ | NO_WINDOWS | {"PYTHONIOENCODING": "utf-8"},
                pass_fds=() if WINDOWS else (theirs,),
                start_new_session=True,
            )
        except OSError as error:
            self._lifeline.close()
            raise InputError(f"cannot run {python}: {error.strerror}.") from error
        finally:
            os.close(theirs)
        self._batches: queue.Queue[list[Record]] = queue.Queue(MOST_BATCHES)
        self._is_closed, self._is_stopping = False, False
        self._printing = threading.Thread(
            target=self._read_output, args=(self._process.stderr,), daemon=True
        )
        self._printing.start()
        threading.Thread(
            target=self._read_records, args=(self._process.stdout,), daemon=True
        ).start()
        self._send(job)

    def read(self, timeout: float) -> list[Record]:
        """The next few records, or none if the time runs out first. `Ended` is the very last."""
        try:
            return self._batches.get(timeout=timeout)
        except queue.Empty:
            return []

    def watch(self, steps: int) -> None:
        """Send each of the next steps."""
        self._send(["watch", max(1, steps), []])

    def skip(self, steps: int, until: Collection[str] = ()) -> None:
        """Run at full speed, but wait early at a step that is one of `until`.

        Those are "terminated", "truncated", "rewarded", and "begun" for the first with a new table.
        That step can then be watched.
        """
        self._send(["skip", max(1, steps), list(until)])

    def skim(self, steps: int, until: Collection[str] = ()) -> None:
        """Skip, but say which moves were made and what they paid, and send a few steps often."""
        self._send(["skim", max(1, steps), list(until)])

    def call_back(self) -> None:
        """Have it wait at its next step, whatever is left of its order."""
        self._send(None)

    def stop(self) -> None:
        """Ask the script to send its tables and end. One that is stuck in a library cannot."""
        self._is_stopping = True
        self._process.terminate()

    def close(self) -> None:
        """End the script and all that it has started."""
        self._is_closed = True
        self._kill()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _kill(self) -> None:
        self._lifeline.close()  # The probe's guard then kills the whole group.
        self._process.kill()
        self._process.wait()

    def _send(self, order: Any) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # It has ended, and `read` will say so.
            self._process.stdin.write(json.dumps(order).encode() + b"\n")
            self._process.stdin.flush()

    def _put(self, batch: list[Record]) -> None:
        while batch and not self._is_closed:
            with suppress(queue.Full):
                return self._batches.put(batch, timeout=0.1)
        return None

    def _read_output(self, stream: IO[bytes]) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with stream:
            while data := os.read(stream.fileno(), 1 << 16):
                self._put([Output(decoder.decode(data))])

    def _read_records(self, stream: IO[bytes]) -> None:
        ended = None
        with stream:
            for line in stream:
                batch = _records_in(line)
                if batch and isinstance(last := batch[-1], Ended):
                    ended = last
                    self._put(batch[:-1])
                    break
                self._put(batch)
        # Let it close its files, but not wait on threads or windows that it has left open.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._kill()
        self._printing.join(1)
        self._put([ended or self._sudden_end()])

    def _sudden_end(self) -> Ended:
        status = self._process.returncode
        if self._is_stopping or not status:
            return Ended("stopped" if self._is_stopping else "finished")
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Ended("crashed", f"Python ended suddenly ({cause})")


def _records_in(line: bytes) -> list[Record]:
    """A line may be cut short, or be something that Python printed as it started."""
    try:
        return [decoded(*record) for record in json.loads(line)] if line.startswith(b"[") else []
    except (ValueError, TypeError, LookupError):
        return []

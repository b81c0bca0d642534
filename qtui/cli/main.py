"""The `qtui` command: choose what to run, and turn bad input into one message and exit 2."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TextIO

from qtui import __version__
from qtui.base.errors import InputError

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main() -> int:
    # Nothing here is worth a pool of linear algebra threads, which is slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. Sifting them slows both start and exit.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    gc.freeze()
    return status


def run(arguments: Sequence[str]) -> int:
    if list(arguments) == ["--version"]:
        print(f"qtui {__version__}")
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every encoding has arrows.
    try:
        from qtui.cli.options import parse

        options = parse(arguments)
        status: int = import_module(f"qtui.cli.{options.command}").run(options)
        sys.stdout.flush()
        return status
    except InputError as error:
        print(f"qtui: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        silence(sys.stdout)
        return PIPE_CLOSED


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

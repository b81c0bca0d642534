"""stdout and stderr, made safe to print to whatever their encoding and whoever is reading."""

from __future__ import annotations

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from qtui.base.errors import InputError
from qtui.base.text import in_ascii, printable

BAD_INPUT = 2
CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows reports the second.


def tell(notice: str) -> None:
    """One line on stderr, apart from the results."""
    print(f"qtui: {printable(notice)}", file=sys.stderr)


def complain(error: InputError) -> int:
    """Say what is wrong, and return the exit status for it."""
    tell(str(error))
    return BAD_INPUT


@contextmanager
def forgiving_streams() -> Iterator[None]:
    codecs.register_error("qtui-ascii", _as_ascii)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="qtui-ascii")
    out, err = (cast("TextIO", _Forgiving(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        try:
            yield
        finally:
            out.flush()


def _as_ascii(error: UnicodeError) -> tuple[str, int]:
    """qtui's symbols as --ascii draws them, and any other character by its number."""
    assert isinstance(error, UnicodeEncodeError)
    plain = in_ascii(error.object[error.start : error.end])
    return plain.encode("ascii", "backslashreplace").decode(), error.end


class _Forgiving:
    """A stream that falls silent once nobody is reading, for there may still be files to write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        # EIO is a closed window from a terminal, but a real fault from a disk.
        self._gone = (*CLOSED_PIPE, errno.EIO) if stream and stream.isatty() else CLOSED_PIPE

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unless_gone():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_gone():
            self._stream.flush()

    @contextmanager
    def _unless_gone(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in self._gone:
                raise
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123 (not a user's path)
                os.dup2(nowhere.fileno(), self._stream.fileno())

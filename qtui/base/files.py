"""Reading and writing files so that a failure loses nothing."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from qtui.base.errors import InputError


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal into a message for the user."""
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"cannot {verb} {path}: {reason}. Try another path.") from error


def check_writable(path: Path) -> None:
    """Refuse now, rather than after the work, a path that cannot be written."""
    with explained("write", path):
        draft = _draft_for(path)
        draft.touch(exist_ok=False)
        draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and not before."""
    with explained("write", path):
        draft = _draft_for(path)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            draft.replace(os.path.realpath(path))
        finally:
            draft.unlink(missing_ok=True)


def _draft_for(path: Path) -> Path:
    # A rename would replace a device or a read-only file without complaint.
    if path.exists() and not path.is_file():
        raise OSError("it is a folder" if path.is_dir() else "it is not an ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError("it is read-only")
    return Path(os.path.realpath(path)).with_name(f".qtui-{secrets.token_hex(4)}.tmp")


def typed_path(text: str) -> Path:
    """A path as typed where no shell has dealt with its quotes or its ~."""
    return Path(os.path.expanduser(text.strip("\"'").replace("\0", "")))  # noqa: PTH111 (never raises)

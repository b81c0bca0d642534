"""Reading and writing files so that a failure loses nothing."""

from __future__ import annotations

import os
import re
import secrets
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from qtui.base.errors import InputError
from qtui.base.shell import WINDOWS


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal into a message for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{_refusal(verb, path, error)} Try another path.") from error


def _refusal(verb: str, path: Path, error: OSError) -> str:
    return f"cannot {verb} {path}: {(error.strerror or str(error)).lower()}."


def check_writable(path: Path) -> None:
    """Refuse now, rather than after the work, a path that cannot be written."""
    with explained("write", path):
        _check_replaceable(path)
        draft = _draft_for(path)
        draft.touch(exist_ok=False)
        draft.unlink()


def would_replace(output: Path, other: Path) -> bool:
    """Whether two paths name one file, even one that is yet to be written."""
    target = Path(os.path.realpath(output))
    with explained("write", output), ExitStack() as afterwards:
        if not target.exists():  # Only the file system knows whether it tells A from a.
            target.touch(exist_ok=False)
            afterwards.callback(target.unlink)
        return other.exists() and target.samefile(other)


def check_spares(output: Path, others: Mapping[str, Path | None], flag: str = "") -> None:
    """Refuse an output that would replace one of these files, each named by what it is."""
    for what, other in others.items():
        if other and would_replace(output, other):
            raise InputError(
                f"{flag} {output} would overwrite {what}. Choose another file.".lstrip()
            )


@contextmanager
def replacing(path: Path, *, keep_draft: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and not before.

    With `keep_draft`, a whole file that cannot take that place stays, and the error says where.
    """
    with explained("write", path), ExitStack() as afterwards:
        if not keep_draft:
            _check_replaceable(path)
        draft = _draft_for(path)
        afterwards.callback(draft.unlink, missing_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            _check_replaceable(path)
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            draft.replace(os.path.realpath(path))
        except OSError as error:
            if not keep_draft:
                raise
            afterwards.pop_all()
            kept = _brought_into_view(draft, path)
            raise InputError(f"{_refusal('write', path, error)} It is kept as {kept}") from error


def _check_replaceable(path: Path) -> None:
    # A rename would replace a device or a read-only file without complaint.
    if path.exists() and not path.is_file():
        raise OSError("it is a folder" if path.is_dir() else "it is not an ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError("it is read-only")


def _draft_for(path: Path) -> Path:
    return Path(os.path.realpath(path)).with_name(f".qtui-{secrets.token_hex(4)}.tmp")


def _brought_into_view(draft: Path, path: Path) -> Path:
    """The draft under a name like that of `path`, or under its own if it cannot be renamed."""
    name = f"{path.stem.lstrip('.')}-{secrets.token_hex(4)}{path.suffix}"
    with suppress(OSError):
        return draft.rename(draft.with_name(name))
    return draft


def typed_path(text: str) -> Path:
    """A path as typed or dragged in, where no shell has dealt with its quotes, escapes or ~."""
    text = text.replace("\0", "")
    name = text.strip().strip("\"'")
    # A terminal quotes a dragged path for the shell. Bob's.txt and C:\maps are not quoted.
    if not WINDOWS and re.search(r"""^\s*["']|\\\W""", text):
        with suppress(ValueError):  # It is not one word to a shell, so it stands as typed.
            (name,) = shlex.split(text)
    return Path(os.path.expanduser(name))  # noqa: PTH111 (never raises)

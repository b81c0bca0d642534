"""Where each compiled kernel is kept. It can be looked up without loading numba."""

from __future__ import annotations

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

COMPILED_LAYERS = "base", "mdp", "algorithms", "training", "analysis"


def folder_for(kernel: str) -> Path:
    """A new one after any change to the source: numba alone would watch only the kernel's file."""
    from platformdirs import user_cache_path

    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("qtui", appauthor=False)
    return Path(root, _fingerprint(), short_name(kernel))


def short_name(*parts: object) -> str:
    """Windows allows a whole path only 260 characters."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def _fingerprint() -> str:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for layer in COMPILED_LAYERS:
        for path in sorted((package / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return short_name(digest.digest(), sys.implementation.cache_tag)

import ast
import subprocess
import sys

import pytest

from tests.helpers import ROOT

LAYERS = ["base", "world", "learn", "game", "tui", "cli"]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    banned = tuple(f"qtui.{above}." for above in LAYERS[LAYERS.index(layer) + 1 :])
    banned += () if layer == "tui" else ("textual",)
    paths = list((ROOT / "qtui" / layer).rglob("*.py"))
    assert paths
    assert [
        (p.name, name) for p in paths for name in imports_of(p) if name.startswith(banned)
    ] == []


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--version", "numpy numba textual"),
        ("--help", "numba textual"),
        ("levels", "numba textual"),
        ("solve cliff", "numba textual"),
        ("train tiny", "textual matplotlib"),
        ("compare cliff --vary alpha=0.1,0.5 --runs 2", "textual matplotlib"),
    ],
)
def test_a_command_loads_only_what_it_needs(words, unwanted):
    program = (
        "import atexit, sys; from qtui.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules)); sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *words.split()], capture_output=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].decode().split())
    assert "qtui" in loaded
    assert not loaded & set(unwanted.split())

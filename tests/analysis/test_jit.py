"""Compiled code is kept on disk where that is possible, and is never stale."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

STEP = """
from croupier_server.analysis.jit import inlined

@inlined
def payout(bet):
    return bet * {odds}
"""
KERNEL = """
from croupier_server.analysis.jit import kernel
from game.step import payout

@kernel
def settle(bet):
    return bet + payout(bet)

@kernel
def push(bet):
    return bet
"""
CALL = "from game.settle import settle; print(settle(10), len(settle.stats.cache_hits))"
COMPILED, LOADED = 0, 1

# Stands in for a later Numba, by renaming something in Numba's source as it is imported.
RENAME_IN_NUMBA = """
import re
from importlib.machinery import SourceFileLoader

original = SourceFileLoader.get_code

def get_code(loader, module):
    if module not in ("numba.core.caching", "numba.core.dispatcher"):
        return original(loader, module)
    source = re.sub(r"\\b{name}\\b", "{name}_renamed", loader.get_source(module))
    return compile(source, loader.path, "exec")

SourceFileLoader.get_code = get_code
"""


@pytest.fixture
def package(tmp_path: Path) -> Path:
    folder = tmp_path / "game"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "step.py").write_text(STEP.format(odds=2))
    (folder / "settle.py").write_text(KERNEL)
    return folder


def settle_in_new_process(package: Path, prelude: str = "", warnings: int = 0) -> tuple[int, ...]:
    home = package.parent / "home"
    settings = {name: text for name, text in os.environ.items() if not name.startswith("NUMBA_")}
    settings |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    command = [sys.executable, "-B", "-c", prelude + CALL]
    ended = subprocess.run(
        command, cwd=package.parent, env=settings, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.count("Warning: Croupier cannot cache") == warnings, ended.stderr
    return tuple(map(int, ended.stdout.split()))


def block(folder: Path) -> None:
    """A file in a folder's place stops even root, whom permissions would not."""
    folder.touch()


@pytest.mark.long
def test_code_is_reused_until_a_file_that_it_imports_changes(package: Path) -> None:
    assert settle_in_new_process(package) == (30, COMPILED)
    assert settle_in_new_process(package) == (30, LOADED)
    (package / "step.py").write_text(STEP.format(odds=3))
    assert settle_in_new_process(package) == (40, COMPILED)


@pytest.mark.long
def test_numbas_own_index_is_never_used(package: Path) -> None:
    prelude = RENAME_IN_NUMBA.format(name="_cache_file")
    assert settle_in_new_process(package, prelude) == (30, COMPILED)
    (package / "step.py").write_text(STEP.format(odds=3))
    assert settle_in_new_process(package, prelude) == (40, COMPILED)


@pytest.mark.long
@pytest.mark.parametrize("name", ["_cache", "CompileResultCacheImpl", "locator", "rebuild"])
def test_a_changed_private_name_turns_the_cache_off_with_one_warning(
    package: Path, name: str
) -> None:
    settle_in_new_process(package)
    prelude = RENAME_IN_NUMBA.format(name=name)
    assert settle_in_new_process(package, prelude, warnings=1) == (30, COMPILED)


@pytest.mark.long
def test_a_truncated_file_is_compiled_again(package: Path) -> None:
    settle_in_new_process(package)
    (stored,) = package.glob("__pycache__/*.nbc")
    stored.write_bytes(stored.read_bytes()[:200])
    assert settle_in_new_process(package) == (30, COMPILED)


@pytest.mark.long
def test_a_read_only_install_caches_in_the_users_folder(package: Path) -> None:
    block(package / "__pycache__")
    assert settle_in_new_process(package) == (30, COMPILED)
    assert settle_in_new_process(package) == (30, LOADED)
    assert list((package.parent / "home").rglob("*.nbc"))


@pytest.mark.long
def test_kernels_run_with_nowhere_to_write(package: Path) -> None:
    block(package / "__pycache__")
    block(package.parent / "home")
    assert settle_in_new_process(package) == (30, COMPILED)
    assert not list(package.parent.rglob("*.nbc"))

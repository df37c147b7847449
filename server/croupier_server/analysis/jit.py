"""Decorators that compile a function with Numba and keep the machine code on disk.

The code goes to the first writable of NUMBA_CACHE_DIR, the package's `__pycache__` and the
user's cache folder. With none of them, each process compiles for itself.

Numba judges cached code by the function's own file, yet bakes in the kernels and constants of
other files. Here it is judged by every file of the package that the function's file imports,
directly or not.
"""

import ast
import hashlib
import inspect
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, or load what an earlier process compiled."""
    compiled = _compile(function)
    # Numba raises RuntimeError when it finds no folder to write to.
    with suppress(RuntimeError, OSError):
        disk: Any = cast(Any, FunctionCache)(function)
        disk._cache_file = _CodeFiles(Path(disk.cache_path), function)
        compiled._cache = disk
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A step of a kernel, compiled into each of its callers and cached with them."""
    return cast(Function, _compile(function, inline="always"))


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # Python's error model tests every divisor for zero, which keeps loops from vectorising.
    return numba.njit(error_model="numpy", nogil=True, **options)(function)


class _CodeFiles:
    """One self-contained file per signature, so that workers compiling at once cannot clash."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        source = Path(inspect.getfile(function))
        self._folder = folder
        self._name = f"{source.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self._stamp = _stamp(source, function.__module__)

    def load(self, key: tuple[Any, ...]) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            stored = self._path(key).read_bytes()
            if stored.startswith(self._stamp):
                return pickle.loads(stored.removeprefix(self._stamp))
        return None

    def save(self, key: tuple[Any, ...], code: Any) -> None:
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        # A full disk costs the next process a compilation, and must not fail this call.
        with suppress(OSError):
            try:
                draft.write_bytes(self._stamp + cast(Any, dumps)(code))
                draft.replace(self._path(key))
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor, _ = key
        digest = hashlib.sha256(repr((signature, processor)).encode()).hexdigest()
        return self._folder / f"{self._name}.{digest[:16]}.nbc"


@cache
def _stamp(source: Path, module: str) -> bytes:
    """A digest of Numba's version, a module's source and all that it imports from its package."""
    root = source.parents[module.count(".") + (source.stem == "__init__")]
    package = module.partition(".")[0]
    sources, pending = {source}, [source]
    while pending:
        for name in _imports(pending.pop()):
            if name.partition(".")[0] == package:
                stem = root.joinpath(*name.split("."))
                paths = {stem.with_suffix(".py"), stem / "__init__.py"} - sources
                found = [path for path in paths if path.is_file()]
                sources.update(found)
                pending += found
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return digest.digest()


@cache
def _imports(source: Path) -> tuple[str, ...]:
    return tuple(_imported_names(ast.parse(source.read_bytes())))


def _imported_names(module: ast.Module) -> Iterator[str]:
    for statement in module.body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)

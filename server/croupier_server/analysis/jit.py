"""Decorators that compile a function with Numba and keep the machine code on disk.

The code goes to the first writable of NUMBA_CACHE_DIR, the package's `__pycache__` and the
user's cache folder. With none of them, each process compiles for itself.

Numba's own cache (`cache=True`) notices changes to the function's file only, although the machine
code also contains kernels and constants from other files. The cache here notices a change to any
file of the package that the function's file imports, directly or not.

Replacing the cache takes some of Numba's private names. If one is missing, kernels are compiled
without a disk cache, with one warning. Numba's own cache is never turned on, so no change in Numba
can bring back its stale code.
"""

import ast
import hashlib
import inspect
import pickle
import sys
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, or load what an earlier process compiled."""
    compiled = _compile(function)
    try:
        disk_cache = _DiskCache(function)
        del compiled._cache  # This raises if Numba has renamed it, which assigning would not.
        compiled._cache = disk_cache
    except (RuntimeError, OSError):
        pass  # Numba found no folder that it can write to.
    except (ImportError, AttributeError, TypeError) as error:
        _warn_once(f"Croupier cannot cache compiled code with Numba {numba.__version__}: {error}")
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile the function into each kernel that calls it, and cache it with those kernels."""
    return cast(Function, _compile(function, inline="always"))


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # Python's error model tests every divisor for zero, which keeps loops from vectorising.
    return numba.njit(error_model="numpy", nogil=True, **options)(function)


_warn_once = cache(warnings.warn)


class _DiskCache:
    """The cache that Numba asks for a kernel's code before it compiles, and gives the code after.

    Each signature has one self-contained file, so workers that compile at once cannot clash.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        # Private names are looked up here, so that `kernel` can do without the cache if one fails.
        from numba.core.caching import CompileResultCacheImpl
        from numba.core.runtime.nrt import rtsys
        from numba.core.serialize import dumps

        codec, source = cast(Any, CompileResultCacheImpl)(function), Path(inspect.getfile(function))
        self._reduce, self._rebuild = codec.reduce, codec.rebuild
        self._can_cache, self._dumps = codec.check_cachable, cast(Any, dumps)
        self._start_runtime = rtsys.initialize
        self.cache_path = Path(codec.locator.get_cache_path())
        self._name = f"{source.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self._stamp = _stamp(source, function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Machine code needs only Numba's runtime. The rest of the compiler takes 0.3 s to load.
        self._start_runtime(context)
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            stored = self._path(signature, context.codegen()).read_bytes()
            if stored.startswith(self._stamp):
                return self._rebuild(context, pickle.loads(stored.removeprefix(self._stamp)))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._can_cache(compiled):
            return
        draft = self.cache_path / f"{uuid.uuid4().hex}.tmp"
        # A full disk costs the next process a compilation, and must not fail this call.
        with suppress(OSError):
            try:
                self.cache_path.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self._stamp + self._dumps(self._reduce(compiled)))
                draft.replace(self._path(signature, compiled.codegen))
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """The file for this signature on this processor, which `magic_tuple` describes."""
        digest = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        return self.cache_path / f"{self._name}.{digest[:16]}.nbc"


@cache
def _stamp(source: Path, module: str) -> bytes:
    """A digest of Numba's version, a module, and all it imports from its package or this one."""
    root = source.parents[module.count(".") + (source.stem == "__init__")]
    packages = {module.partition(".")[0], __name__.partition(".")[0]}
    sources, pending = {source}, [source]
    while pending:
        for name in _imports(pending.pop()):
            if name.partition(".")[0] in packages:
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
def _imports(source: Path) -> list[str]:
    """The dotted names that a file imports at its top level. Some of them are not modules."""
    names, text = [], source.read_text("utf-8")
    # Parsing is slow, so stop at the two blank lines that follow the last import.
    end = text.find("\n\n\n", max(text.rfind("\nimport "), text.rfind("\nfrom "), 0))
    for statement in ast.parse(text if end < 0 else text[:end]).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and (module := statement.module):
            names += [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    return names

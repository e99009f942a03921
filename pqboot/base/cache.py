"""Where slow results are kept, each under the hash of all that it depends on."""

import dataclasses
import gzip
import hashlib
import json
import os
import pickle
import platform
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from datetime import date
from enum import Enum
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from platformdirs.unix import Unix

from pqboot.base import bundled
from pqboot.base.errors import InputError
from pqboot.base.outputs import write_file
from pqboot.base.progress import stop_if_interrupted

_T = TypeVar("_T")
_MOST_BYTES = 100_000_000  # of each kind of remembered result
_was_as_imported: list[bool] = []  # at the start of each `one_job` in hand
_unstored: dict[Path, bytes] = {}  # the results that wait for the end of a job


def cache_folder() -> Path:
    return Unix("pqboot").user_cache_path.absolute()  # under ~/.cache on macOS too


def cache_path(kind: str, *recipe: object) -> Path:
    digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()
    return cache_folder() / kind / digest[:32]


class Same(Generic[_T]):
    """A key that stands for one object, which may have no hash or be slow to compare."""

    def __init__(self, held: _T) -> None:
        self.held = held

    def __hash__(self) -> int:
        return id(self.held)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.held is self.held


@lru_cache(maxsize=1024)
def _digest_of_table(table: Same[Any]) -> str:
    """A table is frozen, and that of a device has thousands of prices and is part of many keys."""
    fields = type(table.held).model_fields
    names = [*fields, "model_fields_set", "__pydantic_extra__", "__pydantic_private__"]
    spelled = json.dumps([_spelled(getattr(table.held, name)) for name in names])
    return hashlib.sha256(spelled.encode()).hexdigest()


def _spelled(value: object) -> object:
    """Every field of an input, private ones too. A record's repr may leave some out."""
    if value is None or (isinstance(value, str | int | float) and not isinstance(value, Enum)):
        return value
    kind = f"{type(value).__module__}.{type(value).__qualname__}"
    if isinstance(value, Enum):
        return kind, value.name
    if isinstance(value, bytes | date):
        return kind, repr(value)
    if isinstance(value, Mapping):
        return kind, [_spelled(pair) for pair in value.items()]
    if isinstance(value, Set):
        return kind, sorted(map(_spelled, value), key=json.dumps)
    if isinstance(value, list | tuple):
        return kind, [_spelled(each) for each in value]
    if dataclasses.is_dataclass(value):
        return kind, [_spelled(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if hasattr(type(value), "model_fields"):
        return kind, _digest_of_table(Same(value))
    raise TypeError(f"a {kind} cannot be part of a cache's key")


def _own_files() -> list[Path]:
    """The code, with its C extension and templates, and params/ and native/."""
    package = Path(__file__).parents[1]
    roots = {package, bundled.folder("sets").parent, bundled.native_folder()}
    found = (path for root in roots for path in root.rglob("*"))
    return sorted({path for path in found if "__pycache__" not in path.parts and path.is_file()})


def _libraries() -> list[str]:
    """An installed distribution has a folder that is named for its version."""
    return [each.name for place in sys.path for each in sorted(Path(place).glob("*.*-info"))]


@cache
def _program() -> tuple[list[str], str]:
    files = _own_files()
    digest = hashlib.sha256(json.dumps([sys.version, platform.machine(), _libraries()]).encode())
    for path in files:
        digest.update(os.fsencode(path) + hashlib.sha256(path.read_bytes()).digest())
    return list(map(str, files)), digest.hexdigest()


def _is_as_imported() -> bool:
    """False if a file has changed since the import, when what runs may not be what is on disk."""
    # Windows's ctime is when a file was created.
    time_of = attrgetter("st_mtime" if sys.platform == "win32" else "st_ctime")
    try:
        files, _ = _program()
        return bool(max(map(time_of, map(os.stat, files))) < sys.modules["pqboot"]._IMPORTED_AT)
    except OSError:
        return False


def _may_read() -> bool:
    return all(_was_as_imported) if _was_as_imported else _is_as_imported()


def _path_for(kind: str, inputs: object) -> Path | None:
    """None if an input cannot be spelled out in full, so that it is never taken for another."""
    if os.environ.get("PQBOOT_NO_CACHE"):
        return None
    try:
        return cache_path(kind, _program()[1], _spelled(inputs))
    except (TypeError, OSError):
        return None


def _trim(folder: Path) -> None:
    kept = 0
    for path in sorted(folder.glob("[0-9a-f]" * 32), key=os.path.getmtime, reverse=True):
        kept += path.stat().st_size
        if kept > _MOST_BYTES:
            path.unlink()


def _store() -> None:
    results = {path: data for path in list(_unstored) if (data := _unstored.pop(path, None))}
    if results and _is_as_imported():
        with suppress(OSError, InputError):
            for path, data in results.items():
                write_file(path, data)
            for folder in {path.parent for path in results}:
                _trim(folder)


@contextmanager
def one_job() -> Iterator[None]:
    """Read as of a job's start, and store at its end, since each look at every file is slow."""
    _was_as_imported.append(_is_as_imported())
    try:
        yield
    finally:
        _was_as_imported.pop()
        _store()


def is_wanted(kind: str, inputs: object) -> bool:
    """Whether `remembered` lacks this result, and would use it if another process left it."""
    path = _path_for(kind, inputs)
    if not path or os.path.lexists(path) or not _may_read():
        return False
    return os.access(next(filter(os.path.lexists, path.parents)), os.W_OK)


def remembered(kind: str, inputs: object, work: Callable[[], _T]) -> _T:
    """What `work` returns, which pickle must be able to hold.

    The key has the `inputs`, every file of pqboot, and the versions of Python and of each library.
    A cache that is damaged or cannot be written only costs time. Its folder is trusted as the
    program is, since a pickle can run code.
    """
    stop_if_interrupted()
    if not (path := _path_for(kind, inputs)):
        return work()
    with suppress(OSError, EOFError, ValueError, zlib.error):
        stored = _unstored.get(path) or path.read_bytes()
        if _may_read():
            return cast("_T", pickle.loads(gzip.decompress(stored)))  # gzip has a checksum
    result = work()
    _unstored[path] = gzip.compress(pickle.dumps(result), 1)
    if not _was_as_imported:
        _store()
    return result

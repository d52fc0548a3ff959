"""The disk cache of token statistics: one SQLite file that any number of runs can share."""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from platformdirs import user_cache_path

from semeval_mgt.feedback import log

FILE_NAME = "statistics-v1.sqlite"
LOCK_WAIT_SECONDS = 60


@dataclass(frozen=True)
class CacheInfo:
    path: Path
    entries: int
    size_bytes: int


def cache_path() -> Path:
    folder = os.environ.get("SEMEVAL_MGT_CACHE") or user_cache_path("semeval-mgt")
    return Path(folder).expanduser() / FILE_NAME


def cache_info() -> CacheInfo:
    """Where the cache is and how much it holds."""
    path, entries = cache_path(), 0
    if not path.exists():
        return CacheInfo(path, 0, 0)
    with Cache().connection() as database:
        entries = database.execute("SELECT count(*) FROM statistics").fetchone()[0]
    return CacheInfo(path, entries, path.stat().st_size)


def clear_cache() -> None:
    """Delete the cache's own files, and nothing else in its folder."""
    for suffix in ("", "-journal"):
        Path(f"{cache_path()}{suffix}").unlink(missing_ok=True)


class Cache:
    """A cache that fails costs time, never a result: it warns once and the run goes on."""

    _warned_of: ClassVar[set[Path]] = set()

    def __init__(self) -> None:
        self.path = cache_path()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {}
        if self.path.exists():
            with self.connection() as database:
                database.execute("BEGIN")
                for key in keys:
                    query = "SELECT value, checksum FROM statistics WHERE key = ?"
                    row = database.execute(query, (key,)).fetchone()
                    if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                        found[key] = row[0]
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [(key, value, zlib.crc32(value)) for key, value in entries.items()]
        with self.connection() as database:
            database.executemany("INSERT OR REPLACE INTO statistics VALUES (?, ?, ?)", rows)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as database, database:
                yield database
        except sqlite3.Error as error:
            self._warn(error)

    def _connect(self) -> sqlite3.Connection:
        schema = "CREATE TABLE IF NOT EXISTS statistics (key BLOB PRIMARY KEY, value, checksum)"
        try:
            # Token ids can be turned back into the texts, so the folder is private.
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            # The default journal, unlike WAL, also works on a network file system.
            database = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS)
            database.execute(schema)
        except (OSError, sqlite3.Error) as error:
            self._warn(error)
            database = sqlite3.connect(":memory:")
            database.execute(schema)
        return database

    def _warn(self, error: Exception) -> None:
        if self.path not in self._warned_of:
            self._warned_of.add(self.path)
            log.warning(
                "Cannot use the cache %s (%s); going on without it. "
                "Run `semeval-mgt cache --clear`, or move it with SEMEVAL_MGT_CACHE.",
                self.path,
                error,
            )

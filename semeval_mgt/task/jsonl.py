"""Streaming JSON Lines, with errors that name the file, the line and the cause."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from semeval_mgt.errors import MgtError

Record = dict[str, Any]
PathLike = str | Path

PIPE = "-"
LONGEST_LINE = 64 * 2**20
DEEPEST_NESTING = 1024


class JsonlFile:
    """A file or a pipe that can be read more than once. Keys come back in lower case."""

    def __init__(self, path: PathLike) -> None:
        given = Path(path)
        self.name = "standard input" if str(path) == PIPE else str(path)
        self.path: Path | None = given
        self._readable = given
        if str(path) != PIPE and (given.is_dir() or not given.exists()):
            raise MgtError(
                f"{path}: {'a folder, not a file' if given.is_dir() else 'no such file'}."
            )
        if str(path) == PIPE or not given.is_file():
            self._copy = tempfile.NamedTemporaryFile(suffix=".jsonl")  # noqa: SIM115
            with nullcontext(sys.stdin.buffer) if str(path) == PIPE else given.open("rb") as pipe:
                shutil.copyfileobj(pipe, self._copy)
            self._copy.flush()
            self.path, self._readable = None, Path(self._copy.name)

    def error(self, line: int, cause: str) -> MgtError:
        return MgtError(f"{self.name}, line {line}: {cause}")

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        """Line numbers and records."""
        clean_keys: set[str] = set()
        empty = True
        with self._readable.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
            for number, line in enumerate(iter(partial(stream.readline, LONGEST_LINE + 2), ""), 1):
                if len(line) > LONGEST_LINE + 1:
                    raise self.error(
                        number, f"over the limit of {LONGEST_LINE:,} characters a line."
                    )
                try:
                    record = orjson.loads(line)
                except orjson.JSONDecodeError as error:
                    # Joined files leave byte-order marks in the middle.
                    if not (line := line.lstrip("\ufeff").strip()):
                        continue
                    record = self._parse_as_python_does(number, line, error)
                if type(record) is not dict:
                    raise self.error(number, _not_an_object(line))
                if not clean_keys.issuperset(record):
                    record = self._with_clean_keys(number, record)
                    clean_keys.update(record)
                empty = False
                yield number, record
        if empty:
            raise MgtError(f"{self.name}: the file has no rows.")

    def _parse_as_python_does(self, number: int, line: str, strict_error: ValueError) -> Any:
        """Python's json writes NaN and half surrogate pairs, which a strict parser refuses."""
        too_deep = self.error(number, f"JSON nested past the limit of {DEEPEST_NESTING:,} levels.")
        if "depth limit" in str(strict_error):
            raise too_deep
        try:
            line.encode()
            return json.loads(line)
        except UnicodeEncodeError:
            raise self.error(number, "not UTF-8. Save the file with the UTF-8 encoding.") from None
        except RecursionError:
            raise too_deep from None
        except ValueError as error:
            if not line.startswith("{"):
                raise self.error(number, _not_an_object(line)) from None
            where = (
                f"{error.msg.removesuffix(' at')} at column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else error
            )
            raise self.error(number, f"not JSON ({where}). {_EXPECTED}") from None

    def _with_clean_keys(self, number: int, record: Record) -> Record:
        clean: Record = {}
        for key, value in record.items():
            if (
                clean.setdefault(name := key.strip().lower(), value) is not value
                and clean[name] != value
            ):
                raise self.error(
                    number, f"two spellings of the key `{name}` hold different values."
                )
        return clean


_EXPECTED = 'Each line must be one whole object in UTF-8, such as {"id": 0, "label": 1}.'


def _not_an_object(line: str) -> str:
    if line.lstrip().startswith("["):
        return "a JSON array, not JSON Lines. Convert it with: jq -c '.[]' FILE"
    return (
        f"not a JSON object. {_EXPECTED} Convert a CSV file with: "
        'pandas.read_csv(FILE).to_json(OUT, orient="records", lines=True)'
    )

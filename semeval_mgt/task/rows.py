"""Rows of text, checked one by one as they stream."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Unpack

from semeval_mgt.errors import MgtError, first_few
from semeval_mgt.files.columns import USUAL_COLUMNS, ColumnChoices, Columns
from semeval_mgt.files.paths import PathLike
from semeval_mgt.files.tables import Record, Table, open_table
from semeval_mgt.task.fields import (
    RowId,
    generator_label,
    id_as_given,
    id_key,
    is_word,
    label_key,
    label_of,
    required,
    text_of,
)
from semeval_mgt.task.subtasks import B, Subtask, get_subtask

HUMAN_WORD = "human"
Numbered = tuple[int, RowId, Record]


class Row(NamedTuple):
    """`fields` is the whole record, with keys in lower case."""

    id: RowId
    text: str
    label: int | None
    fields: Record


class Source(Protocol):
    """Anything that holds rows and can be read more than once.

    Only a table on disk `is_data_file`. No other text may leave anything there, as a cache would.
    """

    name: str
    path: Path | None
    files: list[Path]
    is_data_file: bool

    def __iter__(self) -> Iterator[Row]: ...


class TextsHash:
    """Identifies a set of ids and texts, whatever their order, labels or file format."""

    def __init__(self) -> None:
        self._total = 0

    def add(self, key: RowId, text: str) -> None:
        digest = hashlib.sha256(f"{key!r}\n{text}".encode("utf-8", "surrogatepass")).digest()
        self._total += int.from_bytes(digest)

    def hexdigest(self) -> str:
        return f"{self._total % 2**256:064x}"


def unique_records(file: Table) -> Iterator[Numbered]:
    """Line, id and record of each row; an id may stand only once."""
    lines: dict[RowId, int] = {}
    for line, record in file:
        try:
            key = id_key(required(record, "id"))
        except ValueError as error:
            raise file.error(line, str(error)) from None
        if (first := lines.setdefault(key, line)) != line:
            raise MgtError(f"{file.name}: id {key!r} is on {file.unit}s {first} and {line}.")
        yield line, key, record


def labelled_records(file: Table, subtask: Subtask | None) -> Iterator[Numbered]:
    """`unique_records`, with labels that are words made 0 for the human one and 1 for the rest.

    That is for subtask A, which words imply if no subtask is known. Where labels name several
    classes they stay words, and the user's word for human becomes "human".
    """
    chosen = file.columns.human_label if file.columns else None
    human = label_key(HUMAN_WORD if chosen is None else chosen)
    if chosen is not None and human is None:
        raise MgtError(f"--human-label must be a word or a whole number, not {chosen!r}.")
    is_two_way = subtask is None or subtask.kind.has_threshold
    found: dict[int | str, Any] = {}
    has_words = None
    for numbered in unique_records(file):
        line, _, record = numbered
        if has_words is None and "label" in record:
            has_words = chosen is not None or (is_two_way and is_word(record["label"]))
        if has_words and "label" in record:
            label = record["label"]
            if (key := label_key(label)) is None or (chosen is None and not is_word(label)):
                among = (
                    f", but others are names, such as {next(iter(found.values()))!r}"
                    if found
                    else ""
                )
                raise file.error(line, f"the label is {label!r}{among}.")
            found.setdefault(key, label)
            if is_two_way:
                record["label"] = int(key != human)
            elif key == human:
                record["label"] = HUMAN_WORD
        yield numbered
    if found and human not in found:
        raise MgtError(
            f"{file.name}: no row has the label {chosen or HUMAN_WORD!r}. Its labels are "
            f"{first_few(found.values(), len(found), 20)}. Name the human one with --human-label."
        )


class RowFile:
    """A table of texts. With a subtask, every row needs one of its labels.

    With `any_labels`, rows need none, and those that are words become 0 or 1 in `fields`.
    """

    def __init__(
        self,
        path: PathLike,
        subtask: Subtask | None = None,
        columns: Columns = USUAL_COLUMNS,
        *,
        any_labels: bool = False,
    ) -> None:
        self.file = open_table(path, columns)
        self.name, self.path, self.files = self.file.name, self.file.path, self.file.files
        self.is_data_file = self.path is not None
        self.subtask, self._any_labels = subtask, any_labels

    def __iter__(self) -> Iterator[Row]:
        file, subtask = self.file, self.subtask
        has_labels = subtask or self._any_labels
        records = labelled_records(file, subtask) if has_labels else unique_records(file)
        for line, key, record in records:
            try:
                text = text_of(record)
                label = _checked_label(record, text, subtask) if subtask else None
            except ValueError as error:
                raise file.error(line, str(error)) from None
            yield Row(id_as_given(record, key), text, label, record)


def _checked_label(record: Record, text: str, subtask: Subtask) -> int:
    label = label_of(record, subtask)
    subtask.kind.check_label(label, text)
    is_numbered_b = subtask == B and not is_word(record["label"])
    if is_numbered_b and record.get("model") and generator_label(record) != label:
        raise ValueError(
            f"label {label} is {B.classes[label]} in subtask B, but the row's model is "
            f"{record['model']!r}. For a subtask A file, add --label-from model."
        )
    return label


def with_found_classes(subtask: Subtask, files: Sequence[RowFile]) -> Subtask:
    """The subtask with the classes that the files' labels name. The files then read those."""
    if subtask.kind.has_open_classes:
        labels = (r.get("label") for f in files for _, _, r in labelled_records(f.file, subtask))
        words = list(dict.fromkeys(map(str, filter(is_word, labels))))
        subtask = subtask.with_classes(subtask.kind.names_for(words))
    for file in files:
        file.subtask = subtask
    return subtask


def read_rows(
    path: PathLike, subtask: str | None = None, **columns: Unpack[ColumnChoices]
) -> Iterator[Row]:
    """Stream the rows of a table.

    Args:
        path: A table of any format that the commands read, or `-` for standard input.
        subtask: Labels are read, and checked against this subtask, only if it is given.
        columns: `text_field`, `id_field` and `label_field` name columns, and `human_label` is
            the label that means human.
    """
    return iter(RowFile(path, get_subtask(subtask) if subtask else None, Columns(**columns)))


@dataclass(frozen=True)
class Survey:
    """What one pass over the rows tells, before any model loads."""

    ids: list[RowId]
    texts_hash: str


def survey(rows: Iterable[Row]) -> Survey:
    ids, texts_hash = [], TextsHash()
    for row in rows:
        ids.append(row.id)
        texts_hash.add(id_key(row.id), row.text)
    return Survey(ids, texts_hash.hexdigest())

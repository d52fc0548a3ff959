"""The labelled file that predictions are measured against."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from semeval_mgt.errors import MgtError, first_few
from semeval_mgt.files.tables import Record, Table
from semeval_mgt.task.fields import RowId, is_word, label_of, text_of
from semeval_mgt.task.kinds.classes import name_key
from semeval_mgt.task.rows import TextsHash, labelled_records
from semeval_mgt.task.subtasks import A_MONO, A_MULTI, HUMAN, B, C, Subtask, subtask_of_file

SLICE_FIELDS = ("source", "model", "lang")
NO_VALUE = "(none)"


@dataclass
class Gold:
    """`columns` holds the fields to slice by. `texts_hash` is None unless asked for and known."""

    name: str
    subtask: Subtask
    labels: dict[RowId, int] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    texts_hash: str | None = None
    caveats: list[str] = field(default_factory=list)

    @cached_property
    def is_machine(self) -> list[bool]:
        return [label != HUMAN for label in self.labels.values()]


class _Groups(dict[str, str]):
    """Gives every spelling of a group the name under which it was first met."""

    def __init__(self) -> None:
        self._first = {"": NO_VALUE}

    def __missing__(self, value: str) -> str:
        name = unicodedata.normalize("NFC", value.strip())
        return self.setdefault(value, self._first.setdefault(name_key(name), name))


def read_gold(
    file: Table,
    subtask: Subtask | None,
    fields: Sequence[str] = SLICE_FIELDS,
    *,
    is_certain: bool = False,
    hash_texts: bool = False,
    keep_texts: bool = False,
) -> Gold:
    """Without a subtask, the file's name or else its labels decide.

    Labels that look like subtask A's are refused for another, unless the user `is_certain` of it.
    """
    subtask = subtask or subtask_of_file(file.name)
    gold = Gold(file.name, subtask or C)
    columns: dict[str, list[str]] = {name: [] for name in (*fields, "model", "lang")}
    groups = {name: _Groups() for name in columns}
    labels: dict[RowId, Any] = {}
    texts_hash, has_texts, first_line = TextsHash(), False, 0
    for line, key, record in labelled_records(file, subtask):
        if (hash_texts or keep_texts) and not has_texts and "text" in record:
            if first_line:
                raise file.error(first_line, f"the row has no `text`, though line {line} has one.")
            has_texts = True
        first_line = first_line or line
        try:
            labels[key] = _label_or_name(record, subtask)
            if has_texts and hash_texts:
                texts_hash.add(key, text_of(record))
            if has_texts and keep_texts:
                gold.texts.append(text_of(record))
        except ValueError as error:
            raise file.error(line, str(error)) from None
        for name, column in columns.items():
            value = record.get(name)
            column.append(NO_VALUE if value is None else groups[name][str(value)])
    gold.labels = labels
    gold.columns = {n: columns[n] for n in fields if columns[n].count(NO_VALUE) < len(labels)}
    gold.texts_hash = texts_hash.hexdigest() if has_texts and hash_texts else None
    if subtask is None:
        gold.subtask = _infer_subtask(gold, columns["lang"])
    elif not subtask.kind.has_threshold:
        _settle_labels(gold, columns["model"], is_certain)
    return gold


def _label_or_name(record: Record, subtask: Subtask | None) -> int | str:
    """A name is numbered later, once all the classes are known."""
    if subtask is None:
        try:
            return label_of(record, C)
        except ValueError as error:
            cause = str(error).replace(C.kind.allowed, "a whole number, 0 or more")
            raise ValueError(cause) from None
    if subtask.kind.has_open_classes and is_word(record.get("label")):
        return str(record["label"])
    return label_of(record, subtask)


def _infer_subtask(gold: Gold, languages: Sequence[str]) -> Subtask:
    highest = max(gold.labels.values())
    if not A_MONO.kind.allows(highest):
        return B if B.kind.allows(highest) else C
    multilingual = set(map(name_key, set(languages))) - {"en", NO_VALUE}
    official_size = len(gold.labels) == A_MULTI.size("test")
    return A_MULTI if multilingual or official_size else A_MONO


def _settle_labels(gold: Gold, models: Sequence[str], is_certain: bool) -> None:
    """Subtask A's labels are valid for the other subtasks too, where they mean other things."""
    subtask, labels = gold.subtask, list[Any](gold.labels.values())
    looks_like_a = set(labels) <= {0, 1}
    has_models = subtask.kind.has_one_author and NO_VALUE not in models
    named = {model: subtask.kind.label_named(model) for model in set(models)}
    if any(isinstance(label, str) for label in labels):
        _number_classes(gold, labels)
    elif has_models and not subtask.is_official and (looks_like_a or None not in named.values()):
        # Training numbered these classes, so the gold's own numbers say nothing of them.
        _number_classes(gold, [HUMAN if not n else m for n, m in zip(labels, models, strict=True)])
    elif looks_like_a and subtask.kind.has_one_author and set(models) != {NO_VALUE}:
        for key, label, model in zip(gold.labels, labels, models, strict=True):
            if label and model != NO_VALUE and named[model] != label:
                raise MgtError(
                    f"{gold.name} has subtask A's labels: id {key!r} is by {model!r}, and its "
                    f"label {label} would mean {subtask.classes[label]} in subtask {subtask.name}. "
                    "Add --label-field model, or give this subtask's gold."
                )
    elif looks_like_a and not is_certain and len(subtask.classes) != 2:
        raise MgtError(
            f"{gold.name} has only the labels 0 and 1, as in subtask A, but the predictions are "
            f"for subtask {subtask.name}. If it is the right gold, add --subtask {subtask.name}."
        )


def _number_classes(gold: Gold, labels: Sequence[int | str]) -> None:
    """An author that the system does not know becomes a class that it never predicts."""
    names = [label for label in dict.fromkeys(labels) if isinstance(label, str)]
    known = len(gold.subtask.classes)
    gold.subtask = gold.subtask.with_more_classes(names)
    numbers: dict[Any, Any] = {name: gold.subtask.kind.label_named(name) for name in names}
    gold.labels = {k: numbers.get(n, n) for k, n in zip(gold.labels, labels, strict=True)}
    if unknown := gold.subtask.classes[known:]:
        rows = sum(label >= known for label in gold.labels.values())
        gold.caveats.append(
            f"{rows:,} rows are by authors that the system has no class for "
            f"({first_few(unknown, len(unknown))}), so each is an error."
        )

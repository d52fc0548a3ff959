"""The labelled rows that a benchmark runs on."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from semeval_mgt.analysis import bands
from semeval_mgt.errors import MgtError
from semeval_mgt.files.tables import Table
from semeval_mgt.scoring.gold import Gold, read_gold
from semeval_mgt.task.fields import RowId, text_of
from semeval_mgt.task.rows import unique_records
from semeval_mgt.task.subtasks import Subtask

LENGTH = "length"


def read_rows_to_judge(
    table: Table,
    subtask: Subtask,
    by: Sequence[str],
    sample: int | None,
    seed: int,
    is_certain: bool,
) -> Gold:
    """The file's rows or a `sample` of them, with texts and the fields of `by` that it has."""
    whole = read_gold(table, subtask, by, is_certain=is_certain, keep_texts=sample is None)
    gold = whole
    if sample is not None:
        # Read twice, so that only the sample's texts are ever in memory.
        chosen = sample_ids(whole, sample, seed)
        texts = _texts_of(table, chosen)
        kept = [row for row, key in enumerate(whole.labels) if key in chosen]
        gold = replace(
            whole,
            labels={key: label for key, label in whole.labels.items() if key in chosen},
            columns={name: [column[row] for row in kept] for name, column in whole.columns.items()},
            texts=texts,
        )
    if not gold.texts:
        raise MgtError(f"{table.name}: the rows have no `text`. Name the column with --text-field.")
    if LENGTH in by and LENGTH not in gold.columns:
        gold.columns[bands.WORDS] = bands.by_words(gold.texts)
    return gold


def _texts_of(table: Table, chosen: set[RowId]) -> list[str]:
    texts = []
    for line, key, record in unique_records(table):
        try:
            texts += [text_of(record)] if key in chosen else []
        except ValueError as error:
            raise table.error(line, str(error)) from None
    return texts


def sample_ids(gold: Gold, size: int, seed: int) -> set[RowId]:
    """`size` ids, with each class's share kept. A larger sample holds every smaller one."""
    members = defaultdict(list)
    for key, label in gold.labels.items():
        members[gold.subtask.kind.stratum(label)].append(key)

    def lot(key: RowId) -> bytes:
        return hashlib.sha256(f"{seed} {key!r}".encode()).digest()

    # Each class is shuffled and spread evenly over one line, whose start is the sample.
    places = (
        ((place + 0.5) / len(keys), label, key)
        for label, keys in members.items()
        for place, key in enumerate(sorted(keys, key=lot))
    )
    return {key for _, _, key in sorted(places)[:size]}

"""Packaging predictions for a leaderboard: the shared task's zip, or RAID's list of scores."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from semeval_mgt.errors import MgtError
from semeval_mgt.feedback import log
from semeval_mgt.files.claims import claim_outputs
from semeval_mgt.files.columns import ColumnChoices, Columns
from semeval_mgt.files.output import atomic_file, dump_jsonl
from semeval_mgt.files.paths import PathLike, Paths, as_list
from semeval_mgt.files.purposes import SUBMISSION, Purpose, write_sealed
from semeval_mgt.files.tables import Table, open_table
from semeval_mgt.scoring.result import count_unjudged
from semeval_mgt.task.official import DEFAULT_DATA_DIR, require_official
from semeval_mgt.task.predictions import prediction_rows
from semeval_mgt.task.subtasks import A_MONO, Subtask, subtask_of_file
from semeval_mgt.workflows.check import Checked, check_ids
from semeval_mgt.workflows.prediction_files import PredictionFile

FORMATS = ("semeval", "raid")


def submit(
    predictions: Paths,
    output: PathLike,
    *,
    inputs: Paths = (),
    subtask: str | None = None,
    format: str = "semeval",
    data_dir: PathLike = DEFAULT_DATA_DIR,
    force: bool = False,
    **columns: Unpack[ColumnChoices],
) -> list[Checked]:
    """Check prediction files and write them as a leaderboard wants them.

    Args:
        predictions: A file or run's folder per subtask; for RAID, one that has scores.
        output: The zip, or RAID's `predictions.json`.
        inputs: The test file of each. By default the official one; for RAID, none.
        subtask: By default each run's own, or the one that an official name implies.
        format: `semeval` or `raid`.
        data_dir: Where to look for the official test files.
        force: Replace an `output` that is not an earlier submission.
        columns: The test files' `text_field` and `id_field`.
    """
    files, tests = [PredictionFile(path) for path in as_list(predictions)], as_list(inputs)
    if format not in FORMATS:
        raise MgtError(f"Unknown format {format!r}: use {' or '.join(FORMATS)}.")
    if not files or len(tests) not in (0, len(files)):
        raise MgtError(
            "Give at least one prediction file, and --input once for each or not at all."
        )
    for file in files:
        if file.manifest and file.manifest.demo:
            raise MgtError(f"{file.name} is the demo's output, not a submission.")
    tasks = [f.subtask(subtask) for f in files]
    if format == "semeval":
        official = _official_subtasks(files, tasks, tests)
        tests = tests or [require_official(data_dir, task, "test") for task in official]
    tables = [
        open_table(test, file.columns_for(test, Columns(**columns)))
        for file, test in zip(files, tests, strict=False)
    ]
    read = [*(path for f in files for path in f.files), *(p for t in tables for p in t.files)]
    with claim_outputs([(output, RAID if format == "raid" else SUBMISSION)], read, force=force):
        if format == "raid":
            return [_write_raid(files, tasks[0] or A_MONO, next(iter(tables), None), output)]
        checked = [_checked_member(*each) for each in zip(files, official, tables, strict=True)]
        write_sealed(output, _zipped(checked), SUBMISSION)
        return checked


def _official_subtasks(
    files: Sequence[PredictionFile], known: Sequence[Subtask | None], tests: Sequence[PathLike]
) -> list[Subtask]:
    names: dict[Subtask, str] = {}
    for number, file in enumerate(files):
        task = known[number] or (subtask_of_file(tests[number]) if tests else None)
        if task is None:
            raise MgtError(
                f"{file.name}: cannot tell its subtask. Give --subtask, or use the official name."
            )
        if not task.is_official:
            raise MgtError(
                f"{file.name} has its own classes ({', '.join(task.classes)}), so its labels do "
                f"not mean what subtask {task.name}'s do."
            )
        if task in names:
            raise MgtError(f"{file.name} and {names[task]} are both for {task.name}.")
        names[task] = file.name
    return list(names)


def _checked_member(file: PredictionFile, task: Subtask, test: Table) -> Checked:
    checked = check_ids(file, file.read(task), task, test)
    _warn_of_unjudged(checked, "They go in as human.")
    if len(checked.ids) != task.size("test"):
        log.warning(
            "%s has %d rows; the official %s test has %d.",
            test.name,
            len(checked.ids),
            task.name,
            task.size("test"),
        )
    if file.manifest and file.manifest.outside_data:
        outside = ", ".join(data.name for data in file.manifest.fitted_on if data.outside_rows)
        log.warning(
            "%s comes from a system fitted on data from outside the task (%s), which the "
            "competition forbids.",
            file.name,
            outside,
        )
    return checked


def _warn_of_unjudged(checked: Checked, effect: str) -> None:
    if causes := checked.not_judged:
        log.warning("%s: %s %s", checked.name, count_unjudged(causes, len(checked.ids)), effect)


def _zipped(members: Sequence[Checked]) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for checked in members:
            # Written afresh, since the organisers' scorer rejects files that ours can read.
            rows = prediction_rows(checked.ids, checked.answers.labels or ())
            dump_jsonl(content := io.BytesIO(), rows)
            archive.writestr(checked.subtask.submission_file, content.getvalue())
    return stream.getvalue()


def _is_raid_list(path: Path) -> bool:
    """JSON has no room for a seal, so the file is known by its first row."""
    with path.open("rb") as stream:
        return _RAID_START.match(stream.read(4096)) is not None


_RAID_START = re.compile(rb'\[\{"id":("[^"]*"|-?\d+),"score":[-+.\de]+\}[,\]]')
RAID = Purpose("RAID submission", _is_raid_list)


def _write_raid(
    files: Sequence[PredictionFile], task: Subtask, test: Table | None, output: PathLike
) -> Checked:
    file = files[0]
    if len(files) > 1 or not task.kind.has_one_author:
        raise MgtError("--format raid takes one file, with scores that are higher for machine.")
    found = file.read(task, with_scores=True, needs_labels=False)
    checked = check_ids(file, found, task, test or file.file)
    known = [score for score in checked.answers.scores or () if score is not None]
    if not known:
        raise MgtError(
            f"{file.name} has no scores, and RAID sets its own thresholds on them. Give the file "
            "that `predict --scores` writes, or the run's folder."
        )
    # RAID's evaluation drops every part of the data in which one score is null.
    _warn_of_unjudged(checked, "They go in with the lowest score.")
    lowest, pairs = min(known), zip(checked.ids, checked.answers.scores or (), strict=True)
    rows = [{"id": key, "score": lowest if score is None else score} for key, score in pairs]
    with atomic_file(output) as stream:
        stream.write(json.dumps(rows, separators=(",", ":")).encode() + b"\n")
    return checked

"""Labelling files, essays and typed texts."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

from semeval_mgt.analysis.shift import Profile, Sample, find_shifts, sample_step
from semeval_mgt.compute.spread import is_main_process, map_spread
from semeval_mgt.errors import MgtError, first_few
from semeval_mgt.feedback import log
from semeval_mgt.files.claims import claim_outputs
from semeval_mgt.files.columns import Columns
from semeval_mgt.files.output import write_jsonl
from semeval_mgt.files.paths import PathLike
from semeval_mgt.files.purposes import Purpose
from semeval_mgt.files.tables import Record
from semeval_mgt.lm.cache import caching
from semeval_mgt.systems.detector import Status
from semeval_mgt.systems.loading import DEFAULT_SYSTEM, saved_folder
from semeval_mgt.systems.system import System, Verdict
from semeval_mgt.task.demo import demo_rows
from semeval_mgt.task.essays import NOT_READ, PARTLY_READ
from semeval_mgt.task.fields import RowId
from semeval_mgt.task.language import unload_identifier
from semeval_mgt.task.official import how_to_get, official_files, require_official
from semeval_mgt.task.rows import RowFile, Source, Survey
from semeval_mgt.task.subtasks import A_MULTI, Subtask
from semeval_mgt.workflows import wording
from semeval_mgt.workflows.destinations import DEMO_TEXTS
from semeval_mgt.workflows.inputs import is_for_a_reader
from semeval_mgt.workflows.runs import Run

# From this many texts, the language identifier's 75 MiB matter more than loading it again.
LONG_RUN = 30
NOTES_SHOWN = 5


def default_source(
    task: Subtask, data_dir: PathLike, split: str, columns: Columns, may_be_demo: bool
) -> tuple[Source, bool]:
    """The official file, or the demo where there is no task data, and whether it is the demo."""
    if not (may_be_demo and task.kind.has_threshold) or official_files(data_dir):
        return RowFile(require_official(data_dir, task, split), None, columns), False
    log.warning(
        "There is no task data. %s Running on a demo instead.", how_to_get(data_dir, task, split)
    )
    outputs = [(DEMO_TEXTS, Purpose("demo", _is_demo))] if is_main_process() else []
    with claim_outputs(outputs, []):
        write_jsonl(DEMO_TEXTS, demo_rows())
    return RowFile(DEMO_TEXTS), True


def _is_demo(path: Path) -> bool:
    return path.read_bytes().startswith(b'{"id": "demo-0"')


def subtask_for(source: Source, system: PathLike | None) -> str | None:
    """Essays may be in any language, and the default system's A-multi form has a head for each."""
    is_default = str(system or DEFAULT_SYSTEM).lower() == DEFAULT_SYSTEM
    is_open = is_default and not saved_folder(system) and is_for_a_reader(source)
    return A_MULTI.name if is_open else None


def judge_source(system: System, source: Source, found: Survey) -> Run:
    count, gaps = len(found.ids), dict[int, Record]()
    sample = _sample(source, count) if system.profile else None
    with caching(source.is_data_file):
        verdicts = map_spread(
            lambda texts: list(map(partial(_with_boundary, system), texts, system.judge(texts))),
            _unchanged_texts(source, found, gaps),
            count,
            "Predicting",
        )
    for row, fields in gaps.items():
        verdicts[row] = _with_gap(verdicts[row], fields)
    shifts = _shifts(system.profile, sample, verdicts) if system.profile and sample else []
    _summarise(run := Run(system, source, found.ids, verdicts, shifts))
    return run


def _with_boundary(system: System, text: str, verdict: Verdict) -> Verdict:
    """A boundary flags all that follows it, whether or not the system says so itself."""
    start = system.detector.subtask.kind.flagged_from(verdict.label, text)
    if start is None or verdict.score is None or verdict.machine_share is not None:
        return verdict
    spans = ((start, len(text)),) if (rest := text[start:].strip()) else ()
    return verdict._replace(spans=spans, machine_share=len(rest) / len(text.strip()))


def _with_gap(verdict: Verdict, fields: Record) -> Verdict:
    if NOT_READ in fields:
        return Verdict(verdict.label, None, Status.NOT_READ, notes=(fields[NOT_READ],))
    status = verdict.status if verdict.score is None else Status.PARTLY_READ
    return verdict._replace(status=status, notes=(fields[PARTLY_READ], *verdict.notes))


def _unchanged_texts(source: Source, found: Survey, gaps: dict[int, Record]) -> Iterator[str]:
    """The fields of each document that was not read in full are put into `gaps`."""
    for number, (row, expected) in enumerate(zip_longest(source, found.ids)):
        if row is None or row.id != expected:
            raise MgtError(f"{source.name} changed while it was being read. Run the command again.")
        if NOT_READ in row.fields or PARTLY_READ in row.fields:
            gaps[number] = row.fields
        yield row.text


def _sample(source: Source, count: int) -> Sample:
    rows = islice(source, 0, None, sample_step(count))
    sample = Sample.of(row.text for row in rows if NOT_READ not in row.fields)
    if count >= LONG_RUN:
        unload_identifier()
    return sample


def _shifts(profile: Profile, sample: Sample, verdicts: list[Verdict]) -> list[str]:
    perplexities = [verdict.perplexity for verdict in verdicts if verdict.perplexity]
    labels = [verdict.label for verdict in verdicts if verdict.score is not None]
    return find_shifts(profile, sample, perplexities, labels)


def _summarise(run: Run) -> None:
    kind = run.system.detector.subtask.kind
    statuses = Counter(verdict.status.value for verdict in run.verdicts)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    did = kind.summarise([verdict.label for verdict in run.verdicts])
    mixed = sum(verdict.is_mixed for verdict in run.verdicts)
    parts = f" Only a part is flagged in {mixed:,} (mixed)." if mixed and kind.has_threshold else ""
    log.info("%s %s (%s).%s", run.system.name, did, counts, parts)
    noted: dict[str, list[RowId]] = {}
    for row_id, verdict in zip(run.ids, run.verdicts, strict=True):
        for note in wording.remarks(verdict):
            noted.setdefault(note, []).append(row_id)
    for note, ids in sorted(noted.items(), key=lambda each: -len(each[1]))[:NOTES_SHOWN]:
        log.info("Note on %s: %s", first_few(ids, len(ids), 3), note)
    if len(noted) > NOTES_SHOWN:
        log.info("There are %d more notes; --scores writes them all.", len(noted) - NOTES_SHOWN)
    if run.warnings:
        log.warning(
            "The input is unlike what the system was fitted on, so expect more errors.\n%s",
            "\n".join(run.warnings),
        )

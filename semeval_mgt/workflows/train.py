"""Fitting a system and saving it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from semeval_mgt.analysis.shift import profile_of
from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.compute.spread import gather, is_main_process, map_spread
from semeval_mgt.errors import MgtError, WriteError
from semeval_mgt.feedback import log
from semeval_mgt.files.columns import Columns
from semeval_mgt.files.output import write_json
from semeval_mgt.files.paths import PathLike, Paths
from semeval_mgt.files.stored import as_stored, read_stored
from semeval_mgt.lm.cache import caching
from semeval_mgt.systems.detector import Detector, Fit, Job
from semeval_mgt.systems.loading import load_system
from semeval_mgt.systems.registry import canonical_name, new_detector
from semeval_mgt.systems.storage import claim_destination, is_saved_system, read_index, save_system
from semeval_mgt.systems.system import System, text_hashes
from semeval_mgt.task.language import load_identifier
from semeval_mgt.task.official import DEFAULT_DATA_DIR
from semeval_mgt.task.subtasks import get_subtask
from semeval_mgt.workflows.plans import FORMAT, Plan
from semeval_mgt.workflows.training_data import TrainingData, read_training_data

CHECKPOINTS = ".checkpoint"
PLAN_FILE = "plan.json"


def train(
    files: Paths = (),
    *,
    subtask: str,
    system: str,
    output: PathLike,
    dev: PathLike | None = None,
    recipe: PathLike | None = None,
    label_from: str = "label",
    text_field: str | None = None,
    id_field: str | None = None,
    label_field: str | None = None,
    human_label: str | None = None,
    resume: bool = False,
    force: bool = False,
    data_dir: PathLike = DEFAULT_DATA_DIR,
    runtime: Runtime | None = None,
    **options: Any,
) -> System:
    """Fit a system, save it and return it.

    Args:
        files: Labelled tables. By default the subtask's official training file.
        subtask: A-mono, A-multi, B or C.
        system: A detector's name, or `module:Class`.
        output: The folder to save it in.
        dev: A labelled table, on which a detector may choose its epoch.
        recipe: A file of options from `tune`.
        label_from: `label`, or `model` to take each row's class from that field.
        text_field: The column of texts, if it is not `text`.
        id_field: The column of ids, if it is not `id`.
        label_field: The column of labels, if it is not `label`.
        human_label: The label that means human, if it is not `human` or 0.
        data_dir: Where the official files are.
        runtime: The device, the precision and whether the cache is used.
        resume: Go on from the last checkpoint, and leave a finished system alone.
        force: Replace a finished system or an unfinished run.
        options: The detector's options, such as `epochs=3`. They override `recipe`.
    """
    name, folder = canonical_name(system), Path(output)
    columns = Columns(text_field, id_field, label_field, human_label)
    with claim_destination(folder, force or resume):
        data = read_training_data(files, dev, get_subtask(subtask), label_from, data_dir, columns)
        if recipe:
            options = read_stored(Path(recipe), Plan, FORMAT).options | options
        detector = new_detector(name, data.subtask, options, runtime or Runtime())
        data = data.split_for(detector)
        plan = Plan.of(name, detector, data)
        if _is_finished(plan, detector, folder, resume, force):
            log.info("%s is already finished.", folder)
            return load_system(folder, runtime=runtime)
        _fit_and_save(plan, detector, data, folder, resume)
    saved = load_system(folder, runtime=runtime)
    if data.dev and not detector.uses_dev:
        with caching(data.cacheable):
            verdicts = map_spread(saved.judge, data.dev.texts, len(data.dev), "Dev")
        kind = data.subtask.kind
        outcomes = map(kind.outcome, (each.label for each in verdicts), data.dev.labels)
        log.info("Dev %s %.4f.", kind.metric.name, sum(outcomes) / len(verdicts))
    return saved


def _is_finished(plan: Plan, detector: Detector, folder: Path, resume: bool, force: bool) -> bool:
    """Whether there is nothing to do. A folder that holds some other run is refused."""
    work, defaults = folder / CHECKPOINTS, as_stored(detector.default_options(detector.subtask))
    if (work / PLAN_FILE).exists():
        if resume:
            plan.require_same(read_stored(work / PLAN_FILE, Plan, FORMAT), folder, defaults)
        elif any(work.glob("*.pt")) and not force:
            raise MgtError(
                f"{folder} holds an unfinished run. Go on with --resume, or drop it with --force."
            )
        return False
    if work.is_dir() and any(work.glob("[!.]*")) and not force:
        raise MgtError(f"{work} is in the way. Choose another -o, or add --force to delete it.")
    if force or not is_saved_system(folder):
        return False
    index = read_index(folder)
    precision, data = (index.report.get(name, "") for name in ("precision", "data"))
    earlier = Plan(
        FORMAT, index.system, index.subtask, index.options, precision, data, plan.version
    )
    plan.require_same(earlier, folder, defaults)
    return True


def _fit_and_save(
    plan: Plan, detector: Detector, data: TrainingData, folder: Path, resume: bool
) -> None:
    work = folder / CHECKPOINTS
    load_identifier()
    gather(None)
    with _working_in(work, plan, resume) if is_main_process() else nullcontext():
        gather(None)
        with caching(data.cacheable):
            fit = detector.fit(Job(data.train, data.dev, work)) or Fit()
        fitted = assemble(plan.system, detector, fit, data)
        fitted.report |= {"precision": plan.precision, "data": plan.data}
        if is_main_process():
            save_system(fitted, folder)
    gather(None)


@contextmanager
def _working_in(work: Path, plan: Plan, resume: bool) -> Iterator[None]:
    try:
        if not (resume and (work / PLAN_FILE).exists()):
            shutil.rmtree(work, ignore_errors=True)
            write_json(work / PLAN_FILE, as_stored(plan))
        yield
    except WriteError as error:
        raise WriteError(
            f"{error} Once that is mended, run the same command with --resume."
        ) from error
    shutil.rmtree(work)


def assemble(name: str, detector: Detector, fit: Fit, data: TrainingData) -> System:
    """A fitted detector, with the record of the data that it was fitted on."""
    seen = {"training": text_hashes(data.train.texts)}
    files = [file for file in data.files if file.role == "training"]
    if data.dev and detector.uses_dev:
        seen["selection"], files = text_hashes(data.dev.texts), data.files
    if "threshold" in fit.report:
        log.info("Fitted the threshold %.4g.", fit.report["threshold"])
    profile = profile_of(data.train.texts, data.train.labels, fit.perplexities)
    if not detector.subtask.kind.metric.is_rate:
        profile = replace(profile, machine_share=None)
    return System(name, detector, fit.rule, profile, files, seen, dict(fit.report))

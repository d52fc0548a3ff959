"""Searching the paper's hyperparameter ranges with Optuna."""

import itertools
import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.trial import TrialState

from semeval_mgt.errors import DivergedError, MgtError, StoppedError
from semeval_mgt.feedback import log
from semeval_mgt.lm.runtime import Runtime
from semeval_mgt.lm.spread import process_count
from semeval_mgt.systems.detector import Detector, Job
from semeval_mgt.systems.registry import canonical_name, new_detector
from semeval_mgt.task.jsonl import PathLike
from semeval_mgt.task.official import DEFAULT_DATA_DIR
from semeval_mgt.task.output import write_json
from semeval_mgt.task.stored import as_stored
from semeval_mgt.task.subtasks import get_subtask
from semeval_mgt.training.recipes import SEARCH_RANGES
from semeval_mgt.workflows.inputs import Paths
from semeval_mgt.workflows.train import Plan
from semeval_mgt.workflows.training_data import TrainingData, read_training_data

GRID_POINTS_PER_RANGE = 3
FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)
Ranges = dict[str, tuple[float, float]]


def tune(
    files: Paths = (),
    *,
    subtask: str,
    system: str,
    trials: int,
    output: PathLike,
    sampler: str = "tpe",
    dev: PathLike | None = None,
    label_from: str = "label",
    data_dir: PathLike = DEFAULT_DATA_DIR,
    runtime: Runtime | None = None,
    **options: Any,
) -> Path:
    """Run trials until the study in `output` has `trials` finished, and return the recipe file.

    A value fixed in `options` is left out of the search.
    """
    if process_count() > 1:
        raise MgtError(
            "`tune` does not run under torchrun. Start several workers with the same -o."
        )
    if sampler not in ("grid", "tpe"):
        raise MgtError("--sampler must be grid or tpe.")
    name, task, folder = canonical_name(system), get_subtask(subtask), Path(output)
    data = read_training_data(files, dev, task, label_from, data_dir)
    create = partial(new_detector, name, task, runtime=runtime or Runtime())
    base = create(options)
    ranges = {
        key: r for key, r in SEARCH_RANGES.items() if key in base.options and key not in options
    }
    if not ranges:
        raise MgtError(f"{name} has nothing left to search among {', '.join(SEARCH_RANGES)}.")
    data = data.split_for(base)
    plan = Plan.of(name, base, data)
    study = _open_study(
        folder, replace(plan, options=plan.options | {"sampler": sampler, "search": list(ranges)})
    )
    while len(study.get_trials(states=FINISHED)) < trials and (
        sampler == "tpe" or _open_points(study, ranges)
    ):
        trial = study.ask()
        bounds = ranges if sampler == "tpe" else _claim_point(study, trial, ranges)
        values = {
            key: trial.suggest_int(key, int(low), int(high))
            if key == "epochs"
            else trial.suggest_float(key, low, high, log=True)
            for key, (low, high) in bounds.items()
        }
        log.info("Trial %d: %s", trial.number, ", ".join(f"{k} {v:.3g}" for k, v in values.items()))
        _run_trial(study, trial, create(plan.options | values), data, folder)
        _write_recipe(study, plan, folder)
    if not _write_recipe(study, plan, folder):
        raise MgtError(f"No trial in {folder} ran to its end. Run more with --trials.")
    log.info("Best: trial %d, dev macro-F1 %.4f.", study.best_trial.number, study.best_value)
    return folder / "recipe.json"


def _open_study(folder: Path, plan: Plan) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    folder.mkdir(parents=True, exist_ok=True)
    # A journal file with this lock, unlike SQLite, is safe on a network file system.
    journal = str(folder / "study.journal")
    study = optuna.create_study(
        study_name="semeval-mgt",
        storage=optuna.storages.JournalStorage(
            JournalFileBackend(journal, JournalFileOpenLock(journal))
        ),
        sampler=optuna.samplers.TPESampler(constant_liar=True),
        pruner=optuna.pruners.MedianPruner(3)
        if plan.options["sampler"] == "tpe"
        else optuna.pruners.NopPruner(),
        direction="maximize",
        load_if_exists=True,
    )
    if "plan" not in study.user_attrs:
        study.set_user_attr("plan", as_stored(plan))
    plan.require_same(Plan(**study.user_attrs["plan"]), folder)
    return study


def _open_points(study: optuna.Study, ranges: Ranges) -> list[dict[str, float]]:
    """The grid's unfinished points, in a fixed random order, with those under way last."""
    axes = [
        (np.linspace if key == "epochs" else np.geomspace)(*bounds, GRID_POINTS_PER_RANGE).tolist()
        for key, bounds in ranges.items()
    ]
    grid = [dict(zip(ranges, point, strict=True)) for point in itertools.product(*axes)]
    random.Random(0).shuffle(grid)
    done, running = (
        [t.params for t in study.get_trials(states=s)] for s in (FINISHED, [TrialState.RUNNING])
    )
    return sorted((point for point in grid if point not in done), key=running.__contains__)


def _claim_point(study: optuna.Study, trial: optuna.Trial, ranges: Ranges) -> Ranges:
    running = study.get_trials(states=[TrialState.RUNNING])
    still_choosing = sum(t.number < trial.number and len(t.params) < len(ranges) for t in running)
    points = _open_points(study, ranges) or [study.best_params]
    return {key: (value, value) for key, value in points[still_choosing % len(points)].items()}


def _run_trial(
    study: optuna.Study, trial: optuna.Trial, detector: Detector, data: TrainingData, folder: Path
) -> None:
    merits = []

    def on_epoch(figures: dict[str, float]) -> None:
        merits.append(figures["macro_f1"])
        trial.report(figures["macro_f1"], int(figures["epoch"]))
        if trial.should_prune():
            raise optuna.TrialPruned

    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".trial") as scratch:
            detector.fit(Job(data.train, data.dev, Path(scratch), on_epoch))
    except (optuna.TrialPruned, DivergedError):
        log.info("Trial %d was pruned.", trial.number)
        study.tell(trial, state=TrialState.PRUNED)
    except StoppedError:
        study.tell(trial, state=TrialState.FAIL)
        raise MgtError("Stopped. Finished trials are kept; the same command goes on.") from None
    else:
        if not merits:
            raise MgtError(
                f"{type(detector).__name__}.fit must call job.on_epoch for `tune` to work."
            )
        study.tell(trial, max(merits))


def _write_recipe(study: optuna.Study, plan: Plan, folder: Path) -> bool:
    complete = bool(study.get_trials(states=[TrialState.COMPLETE]))
    if complete:
        write_json(
            folder / "recipe.json",
            as_stored(replace(plan, options=plan.options | study.best_params)),
        )
    return complete

"""Setting a threshold on the user's own human texts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from semeval_mgt.analysis.shift import profile_of
from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.compute.spread import gather, is_main_process
from semeval_mgt.errors import MgtError
from semeval_mgt.feedback import log
from semeval_mgt.files.columns import Columns
from semeval_mgt.files.paths import PathLike, Paths
from semeval_mgt.lm.cache import caching
from semeval_mgt.systems.calibration import fitted_rule
from semeval_mgt.systems.loading import load_system
from semeval_mgt.systems.rule import require_enough
from semeval_mgt.systems.storage import claim_destination, save_system
from semeval_mgt.systems.system import System, text_hashes
from semeval_mgt.task.essays import NOT_READ
from semeval_mgt.task.fields import label_of
from semeval_mgt.task.rows import Row, Source
from semeval_mgt.task.subtasks import HUMAN, B
from semeval_mgt.workflows.inputs import open_sources
from semeval_mgt.workflows.predict import subtask_for
from semeval_mgt.workflows.training_data import describe


def calibrate(
    human_texts: Paths,
    *,
    max_fpr: float,
    output: PathLike,
    system: PathLike | None = None,
    subtask: str | None = None,
    lm: Sequence[str] = (),
    text_field: str | None = None,
    id_field: str | None = None,
    label_field: str | None = None,
    human_label: str | None = None,
    force: bool = False,
    runtime: Runtime | None = None,
    **options: Any,
) -> System:
    """Save a copy of a system that flags at most `max_fpr` of new human texts like these.

    Args:
        human_texts: Tables or essays. Rows that are labelled machine are left out.
        max_fpr: The share of human texts that may be flagged, such as 0.01.
        output: The folder to save the copy in.
        system: A built-in name, a saved system's folder or `module:Class`. By default the ensemble.
        subtask: A-mono or A-multi. Essays go to A-multi by default.
        lm: Language models in place of the system's own.
        text_field: The column of texts, if it is not `text`.
        id_field: The column of ids, if it is not `id`.
        label_field: The column of labels, if it is not `label`.
        human_label: The label that means human, if it is not `human` or 0.
        force: Replace a system that is already in `output`.
        runtime: The device, the precision and whether the cache is used.
        options: Other options of the detector.
    """
    folder, columns = Path(output), Columns(text_field, id_field, label_field, human_label)
    with claim_destination(folder, force):
        sources = open_sources(human_texts, columns, any_labels=True)
        files = [(source.name, _human_rows(source)) for source in sources]
        # A repeated text is no new evidence.
        texts = list(dict.fromkeys(row.text for _, rows in files for row in rows))
        require_enough(len(texts), max_fpr)
        subtask = subtask or subtask_for(sources[0], system)
        base = load_system(system, subtask, lm=lm, threshold=0.5, runtime=runtime, **options)
        with caching(all(source.is_data_file for source in sources)):
            calibrated = _calibrated(base, texts, max_fpr)
        calibrated.fitted_on += [describe(name, rows, "calibration") for name, rows in files]
        if is_main_process():
            save_system(calibrated, folder)
    gather(None)
    return load_system(folder, runtime=runtime)


def _calibrated(base: System, texts: list[str], max_fpr: float) -> System:
    trained_on = np.isin(text_hashes(texts), base.seen.get("training", []))
    if trained_on.any():
        log.warning("Left out %d texts that the system was trained on.", trained_on.sum())
        texts = [text for text, known in zip(texts, trained_on, strict=True) if not known]
    require_enough(len(texts), max_fpr)
    rule_from = partial(base.rule.recalibrated, max_fpr=max_fpr)
    rule, judged = fitted_rule(base.detector, texts, rule_from, base.folder)
    values = sorted({each * base.detector.threshold_sign for each in rule.text_thresholds.values()})
    log.info(
        "%s, from %d human texts, for at most %g%% flagged.",
        f"Threshold {values[0]:.6g}"
        if len(values) == 1
        else f"Thresholds of {values[0]:.3g} to {values[-1]:.3g} by length and language",
        len(judged),
        100 * max_fpr,
    )
    selection = np.concatenate([base.seen.get("selection", text_hashes([])), text_hashes(texts)])
    return replace(
        base,
        rule=rule,
        # Human texts alone say nothing of the perplexity or the balance of mixed input.
        profile=replace(profile_of(judged, [HUMAN], []), machine_share=None),
        fitted_on=list(base.fitted_on),
        seen=base.seen | {"selection": selection},
    )


def _human_rows(source: Source) -> list[Row]:
    def is_human(row: Row) -> bool:
        try:
            return "label" not in row.fields or label_of(row.fields, B) == HUMAN
        except ValueError as error:
            raise MgtError(f"{source.name}, id {row.id!r}: {error}") from None

    rows = []
    for row in source:
        if cause := row.fields.get(NOT_READ):
            log.warning("Left out %s, which was not read: %s", row.id, cause)
        else:
            rows.append(row)
    human = list(filter(is_human, rows))
    if len(human) < len(rows):
        log.info(
            "Left out the %d rows of %s that are labelled machine.",
            len(rows) - len(human),
            source.name,
        )
    return human

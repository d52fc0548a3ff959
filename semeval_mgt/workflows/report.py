"""Error analysis of any team's prediction file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from semeval_mgt.analysis import bands
from semeval_mgt.analysis.boundaries import BoundaryErrors
from semeval_mgt.analysis.copies import find_copies
from semeval_mgt.analysis.scores import ScoreAnalysis, analyse_scores
from semeval_mgt.analysis.shortcuts import Shortcut, find_shortcuts
from semeval_mgt.errors import MgtError
from semeval_mgt.files.columns import Columns, column_key
from semeval_mgt.files.paths import PathLike, as_list
from semeval_mgt.files.tables import open_table
from semeval_mgt.scoring.contest import Scored
from semeval_mgt.scoring.gold import SLICE_FIELDS, Gold, read_gold
from semeval_mgt.scoring.predictions import Answers
from semeval_mgt.scoring.ranking import SortedScores
from semeval_mgt.scoring.result import Result, sorted_scores
from semeval_mgt.task.fields import RowId
from semeval_mgt.task.kinds.boundary import Boundary
from semeval_mgt.task.subtasks import HUMAN
from semeval_mgt.workflows.prediction_files import PredictionFile
from semeval_mgt.workflows.score import gold_table, open_gold, score_against


@dataclass
class Report:
    """`errors` holds every wrong row, the worst of each kind first. `boundaries` is for C."""

    result: Result
    errors: list[dict[str, Any]]
    inputs: list[PathLike | None]
    scores: ScoreAnalysis | None = None
    boundaries: BoundaryErrors | None = None
    shortcuts: list[Shortcut] = field(default_factory=list)
    # Gold id, training id and similarity; None when no training file was given.
    copies: list[tuple[RowId, RowId, float]] | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `report --json` prints: `score`'s figures and the report's own, without texts."""
        found = self.result.to_dict() | (self.boundaries.to_dict() if self.boundaries else {})
        if self.scores:
            points = filter(None, (self.scores.as_predicted, *self.scores.points))
            found["operating_points"] = [point.to_dict() for point in points]
            found["thresholds"] = dict(self.scores.thresholds)
        if self.copies is not None:
            found["shortcuts"] = [
                {"mark": s.mark, "on_train": s.on_train.value, "on_gold": s.on_gold.value}
                for s in self.shortcuts
            ]
            names = ("gold_id", "train_id", "shared")
            found["copies"] = [dict(zip(names, copy, strict=True)) for copy in self.copies]
        return found


def study_errors(
    file: PredictionFile,
    gold: PathLike,
    train: PathLike | None,
    by: Sequence[str],
    threshold: float | None,
    subtask: str | None,
    columns: Columns,
) -> Report:
    """Slice the errors, study the scores and, given `train`, look for shortcuts and copies."""
    extra = list(map(column_key, as_list(by)))
    table = gold_table(gold, [file], columns)
    truth = open_gold(table, [file], subtask, [*extra, *SLICE_FIELDS], keep_texts=True)
    for name in extra:
        if name not in truth.columns and not (name == "length" and truth.texts):
            raise MgtError(f"{truth.name}: no row has a field `{name}` to slice by.")
    fields, actual = dict(truth.columns), list(truth.labels.values())
    if has_boundaries := isinstance(truth.subtask.kind, Boundary):
        truth.columns[bands.POSITION] = bands.by_position(actual, truth.texts)
        truth.columns |= {bands.WORDS: bands.by_words(truth.texts)} if truth.texts else {}
    elif truth.texts:
        truth.columns[bands.CHARACTERS] = bands.by_characters(truth.texts)
    cut = threshold if truth.subtask.kind.has_threshold else None
    scored = score_against(file, truth, with_scores=True, threshold=cut)
    if threshold is not None and not (
        sorted_scores(scored.answers, truth) and math.isfinite(threshold)
    ):
        raise MgtError(
            "--threshold needs a finite number and scores that are higher for machine: give "
            "--scores, or a `probs` field in the predictions."
        )
    made = Report(
        scored.result, _errors(scored.answers, truth, fields), [*file.files, *table.files]
    )
    made.scores = _analysed(scored, truth, file, threshold)
    if has_boundaries:
        made.boundaries = BoundaryErrors(actual, scored.answers.labels or ())
    if train:
        _compare_with_training(made, truth, train, table.columns)
    return made


def _analysed(
    scored: Scored, gold: Gold, file: PredictionFile, threshold: float | None
) -> ScoreAnalysis | None:
    answers, ranking = scored.answers, scored.result.ranking
    if ranking is None or (scores := sorted_scores(answers, gold)) is None:
        return None
    flagged = None
    if answers.labels:
        rows = zip(gold.is_machine, answers.scores or (), answers.labels, strict=True)
        flagged = SortedScores.of((machine, s) for machine, s, label in rows if label != HUMAN)
    return analyse_scores(
        scores, ranking, flagged=flagged, thresholds=file.thresholds, asked_for=threshold
    )


def _errors(answers: Answers, gold: Gold, fields: dict[str, list[str]]) -> list[dict[str, Any]]:
    kind, errors = gold.subtask.kind, []
    rows = zip(gold.labels.items(), answers.labels or (), strict=False)
    for row, ((key, label), predicted) in enumerate(rows):
        if label == predicted:
            continue
        error: dict[str, Any] = {
            "id": key,
            "error": kind.error_name(predicted, label),
            "label": label,
            "predicted": predicted,
            "score": answers.scores[row] if answers.scores else None,
            "status": answers.statuses[row] if answers.statuses else None,
        }
        error |= {name: column[row] for name, column in fields.items() if name not in error}
        errors.append(error | ({"text": gold.texts[row]} if gold.texts else {}))

    def order(error: dict[str, Any]) -> tuple[int, float, bool, float]:
        size = kind.metric.sort_key(kind.outcome(error["predicted"], error["label"]))
        sign = 1 if error["predicted"] == HUMAN else -1
        place, score = kind.error_names.index(error["error"]), error["score"]
        return place, -size, score is None, sign * (score or 0)

    return sorted(errors, key=order)


def _compare_with_training(
    made: Report, gold: Gold, train: PathLike, columns: Columns | None
) -> None:
    table = open_table(train, columns)
    seen = read_gold(table, gold.subtask, (), is_certain=True, keep_texts=True)
    for each in (gold, seen):
        if not each.texts:
            raise MgtError(f"{each.name}: --train needs this file's texts, and it has none.")
    made.inputs += table.files
    if gold.subtask.kind.has_one_author:
        made.shortcuts = find_shortcuts(*((g.texts, list(g.labels.values())) for g in (seen, gold)))
    keys, ids = list(gold.labels), list(seen.labels)
    made.copies = [
        (keys[c.row], ids[c.original], c.similarity) for c in find_copies(gold.texts, seen.texts)
    ]

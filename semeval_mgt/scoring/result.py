"""Everything that `score` knows about one prediction file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from semeval_mgt.errors import MgtError
from semeval_mgt.scoring.figures import Figures, Outcome, measure
from semeval_mgt.scoring.gold import Gold
from semeval_mgt.scoring.leaderboard import Rank, rank
from semeval_mgt.scoring.predictions import Answers
from semeval_mgt.scoring.ranking import Ranking, SortedScores
from semeval_mgt.task.subtasks import Subtask


@dataclass
class Result(Figures):
    """A file's figures. `slices` has those of each group of each field, the worst first."""

    predictions: str
    gold: str
    subtask: Subtask
    rank: Rank | None
    slices: dict[str, dict[str, Figures]]
    caveats: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `score --json` prints."""
        summary: dict[str, Any] = {
            "predictions": self.predictions,
            "gold": self.gold,
            "subtask": self.subtask.name,
            **super().to_dict(),
            "judged_only": self.judged.to_dict() if self.judged else None,
            "rank": asdict(self.rank) if self.rank else None,
            "caveats": self.caveats,
        }
        if self.confusion:
            names, per_class = self.subtask.classes, self.confusion.per_class.items()
            summary |= {
                "macro_f1": self.confusion.macro_f1,
                # With one label per row the two are the same number.
                "micro_f1": self.metric,
                "labels": list(names),
                "per_class": {names[label]: asdict(score) for label, score in per_class},
            }
        return summary | {
            "slices": {
                by: {group: figures.to_dict() for group, figures in groups.items()}
                for by, groups in self.slices.items()
            }
        }


def sorted_scores(answers: Answers, gold: Gold) -> SortedScores | None:
    """None where there are no scores, or the labels do not divide humans from machines."""
    if answers.scores is None or not gold.subtask.kind.has_one_author:
        return None
    return SortedScores.of(zip(gold.is_machine, answers.scores, strict=True))


def evaluate(name: str, answers: Answers, gold: Gold) -> Result:
    """Measure `answers`, the output of the file or system `name`, against `gold`."""
    scores, rows = sorted_scores(answers, gold), len(gold.labels)
    ranking = scores.ranking() if scores else None
    if answers.labels is None and ranking is None:
        fault = scores.fault if scores else f"Subtask {gold.subtask.name} has no AUC."
        raise MgtError(f"{name} has scores but no labels. {fault}")
    unknown = [None] * rows
    outcomes = (gold.labels.values(), answers.labels or unknown, answers.causes or unknown)
    figures = measure(gold.subtask.kind, Counter(zip(*outcomes, strict=True)), ranking)
    figures.not_judged = figures.not_judged or answers.unplaced_causes
    result = Result(
        **vars(figures),
        predictions=name,
        gold=gold.name,
        subtask=gold.subtask,
        rank=rank(gold, figures.metric) if figures.has_labels else None,
        slices={
            by: _slices(outcomes, groups, gold, _rankings(groups, answers, gold, scores))
            for by, groups in gold.columns.items()
        },
        caveats=list(gold.caveats),
    )
    result.caveats += _unjudged_caveats(result)
    result.caveats += [scores.fault] if scores and scores.fault and not result.none_judged else []
    return result


def signs_of_a_mistake(result: Result, answers: Answers, gold: Gold) -> list[str]:
    """Caveats for a file that may have been written with another convention."""
    signs = _label_caveats(result, answers, gold)
    if result.ranking and result.ranking.auc < 0.5:
        signs.append(
            "The scores look reversed: human texts score higher than machine ones "
            f"(AUC {result.ranking.auc:.3f}). Higher must mean machine."
        )
    return signs


def _rankings(
    groups: Sequence[str], answers: Answers, gold: Gold, whole: SortedScores | None
) -> dict[str, Ranking | None]:
    if whole is None or answers.scores is None:
        return {}
    members = defaultdict(list)
    for group, is_machine, score in zip(groups, gold.is_machine, answers.scores, strict=True):
        members[group].append((is_machine, score))
    return {g: SortedScores.of(rows).completed_from(whole).ranking() for g, rows in members.items()}


def _slices(
    outcomes: tuple[Iterable[int], Iterable[int | None], Iterable[str | None]],
    groups: Sequence[str],
    gold: Gold,
    rankings: Mapping[str, Ranking | None],
) -> dict[str, Figures]:
    tallies: dict[str, Counter[Outcome]] = defaultdict(Counter)
    counts = Counter(zip(groups, *outcomes, strict=True))
    for (group, label, predicted, cause), count in counts.items():
        tallies[group][label, predicted, cause] = count
    found = {g: measure(gold.subtask.kind, t, rankings.get(g)) for g, t in sorted(tallies.items())}
    return dict(sorted(found.items(), key=lambda item: -item[1].measure.sort_key(item[1].metric)))


def count_unjudged(causes: Mapping[str, int], rows: int) -> str:
    """How many of `rows` were not judged, and why."""
    why = ", ".join(f"{count:,} {cause}" for cause, count in causes.items())
    return f"{sum(causes.values()):,} of {rows:,} rows were not judged ({why})."


def not_held_out(seen: Mapping[str, int], rows: int) -> list[str]:
    """A caveat for each use, such as training, in which the system has `seen` some of `rows`."""
    return [
        f"Not a held-out result: {count:,} of these {rows:,} texts were used for {role}."
        for role, count in seen.items()
        if count
    ]


def _unjudged_caveats(result: Result) -> list[str]:
    if not result.not_judged:
        return []
    effects = [f"count as human in the {result.measure.name}"] if result.has_labels else []
    effects += ["are left out of the AUC"] if result.ranking else []
    return [f"{count_unjudged(result.not_judged, result.rows)} They {' and '.join(effects)}."]


def _label_caveats(result: Result, answers: Answers, gold: Gold) -> list[str]:
    if answers.labels is None or result.none_judged:
        return []
    kind = gold.subtask.kind
    if len(set(answers.labels)) == 1 and len(set(gold.labels.values())) > 1:
        return [f"Every prediction is {kind.describe(answers.labels[0])}."]
    if kind.has_threshold and (result.judged or result).interval[1] < 0.5:
        return ["Accuracy is below chance. Check that 0 means human and 1 machine."]
    return []

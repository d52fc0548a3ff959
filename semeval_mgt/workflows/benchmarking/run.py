"""Judging every file, after every edit, with every system."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semeval_mgt.analysis.scores import roc_curve
from semeval_mgt.errors import MgtError
from semeval_mgt.lm.cache import caching
from semeval_mgt.scoring.contest import Scored, contest
from semeval_mgt.scoring.gold import Gold
from semeval_mgt.scoring.predictions import Answers
from semeval_mgt.scoring.result import evaluate, not_held_out, sorted_scores
from semeval_mgt.systems.system import System, text_hashes
from semeval_mgt.text.edits import apply_edit
from semeval_mgt.workflows.benchmarking.memory import Judged, Memory
from semeval_mgt.workflows.benchmarking.panel import Panel, sharing_a_pass
from semeval_mgt.workflows.benchmarking.plan import DataSet
from semeval_mgt.workflows.benchmarking.results import Benchmark, Row
from semeval_mgt.workflows.prediction_files import renumbered


@dataclass
class _Cell(Scored):
    trained_on_edit: bool
    texts_per_second: float | None


# By the data set's number, the edit and the system's name.
_Cells = dict[tuple[int, str | None, str], _Cell]


def run_benchmark(data_sets: list[DataSet], edits: Sequence[str | None], seed: int) -> Benchmark:
    """Each system leaves `data_sets` once it is done, so that its models leave memory."""
    if any(edits) and not all(each.gold.subtask.kind.has_one_author for each in data_sets):
        raise MgtError("An edit moves the words that subtask C's labels count, so it takes none.")
    names, cells, memories = list(data_sets[0].systems), _Cells(), list[Memory]()
    while any(each.systems for each in data_sets):
        memories += _run_one_panel(data_sets, edits, seed, cells)
    with caching(any(each.may_cache for each in data_sets)):
        for memory in memories:
            memory.finish()
    rows, test = [], ""
    for number, each in enumerate(data_sets):
        for edit in edits:
            own = [cells[number, edit, name] for name in names]
            ranked = contest(own, each.gold)
            test = ranked.test
            for place, (name, cell) in enumerate(zip(names, own, strict=True)):
                scores, is_best = sorted_scores(cell.answers, each.gold), place == ranked.order[0]
                rows.append(
                    Row(
                        name,
                        each.gold.name,
                        edit,
                        cell.result,
                        cell.trained_on_edit,
                        cell.texts_per_second,
                        is_best,
                        ranked.p_values[place],
                        ranked.lead_is_significant if is_best else None,
                        roc_curve(scores) if scores and cell.result.ranking else None,
                    )
                )
    return Benchmark(rows, test)


def _run_one_panel(
    data_sets: list[DataSet], edits: Sequence[str | None], seed: int, cells: _Cells
) -> list[Memory]:
    """Fill the cells of the first waiting system, and of those that share its pass."""
    waiting = next(each.systems for each in data_sets if each.systems)
    members = sharing_a_pass(waiting)
    panel = Panel(list(members.values()))
    for number, each in enumerate(data_sets):
        if any(each.systems.get(name) is not system for name, system in members.items()):
            continue
        for edit in edits:
            texts = [apply_edit(edit, t, seed) if edit else t for t in each.gold.texts]
            description = ", ".join(filter(None, (" + ".join(members), each.gold.name, edit)))
            verdicts = panel.judge(texts, each.may_cache, description)
            for (name, system), own in zip(members.items(), verdicts, strict=True):
                cells[number, edit, name] = _measured(name, system, own, each.gold, edit)
        for name in members:
            del each.systems[name]
    return panel.memories


def _measured(
    name: str, system: System, verdicts: Sequence[Judged], gold: Gold, edit: str | None
) -> _Cell:
    labels, scores, statuses, seconds = map(list, zip(*verdicts, strict=True))
    answers = Answers(renumbered(labels, system.detector.subtask, gold.subtask), scores, statuses)
    result = evaluate(name, answers, gold)
    hashes = text_hashes(gold.texts if system.seen else ())
    seen = {role: int(np.isin(hashes, known).sum()) for role, known in system.seen.items()}
    result.caveats += not_held_out(seen, len(gold.texts))
    # Turning a text away is quick, and is no measure of a system's speed.
    count = sum(bool(v.seconds) and v.score is not None for v in verdicts)
    return _Cell(
        result,
        answers,
        edit in getattr(system.detector, "trained_edits", ()),
        count / math.fsum(filter(None, seconds)) if count else None,
    )

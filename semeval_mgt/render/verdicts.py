"""Verdicts on essays, for a reader rather than a scorer."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from semeval_mgt.render.blocks import Block, Line, Table, harmless
from semeval_mgt.systems.detector import Status
from semeval_mgt.systems.system import System, Verdict
from semeval_mgt.workflows.explain import Passage
from semeval_mgt.workflows.runs import Run

UNJUDGED = {
    Status.TOO_SHORT: "too short to judge",
    Status.UNSUPPORTED_LANGUAGE: "unsupported language",
}


def _leans_machine(system: System, verdict: Verdict) -> bool:
    return (
        system.detector.gives_probabilities
        and isinstance(verdict.score, float)
        and verdict.score >= 0.5
    )


def _in_words(system: System, verdict: Verdict) -> str:
    if verdict.status in UNJUDGED:
        return UNJUDGED[verdict.status]
    name = system.detector.subtask.classes[verdict.label]
    if not verdict.label and _leans_machine(system, verdict):
        name = "unsure, not flagged"
    return f"{name} (partly read)" if verdict.status is Status.PARTLY_READ else name


def _figure(system: System, verdict: Verdict) -> str:
    if verdict.score is None:
        return "-"
    value = 1 - verdict.score[0] if isinstance(verdict.score, list) else verdict.score
    if not system.detector.gives_probabilities:
        return f"{value * system.detector.threshold_sign:.4g}"
    return ">99.9%" if value > 0.999 else "<0.1%" if value < 0.001 else f"{value:.1%}"


def verdict_blocks(run: Run) -> list[Block]:
    system = run.system
    rows = [
        [str(i), _in_words(system, v), _figure(system, v)]
        for i, v in zip(run.ids, run.verdicts, strict=True)
    ]
    figure = "probability of machine" if system.detector.gives_probabilities else "value"
    judged, rate = sum(verdict.score is not None for verdict in run.verdicts), system.rule.max_fpr
    if rate is None:
        expected = "This threshold is not calibrated, so its rate of false flags is unknown."
    else:
        expected = (
            f"Among {judged:,} honest text{'s' * (judged != 1)}, expect up to "
            f"{judged * rate:,.2f} false flags ({100 * rate:g}%) if they are like the "
            "calibration texts."
        )
    table = Table(f"Verdicts of {system.name}", ["text", "verdict", figure], rows, text_columns=2)
    return [table, Line(f"{expected} A flag is not proof.")] if judged else [table]


def show_passages(system: System, name: str, passages: Sequence[Passage]) -> None:
    """Each passage is marked in words as well as colour, for pipes and NO_COLOR."""
    console = Console()
    console.print(Text(harmless(f"\n{name}, each passage judged alone"), "bold"))
    for text, verdict in passages:
        style = "red" if verdict.label else "yellow" if _leans_machine(system, verdict) else "green"
        style = "dim" if verdict.score is None else style
        mark = f"[{_in_words(system, verdict)}, {_figure(system, verdict)}] "
        console.print(
            Text.assemble((mark, f"bold {style}"), (harmless(" ".join(text.split())), style))
        )

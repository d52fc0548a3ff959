"""A verdict in words, the same in the terminal, the CSV and the page."""

from collections.abc import Sequence

from semeval_mgt.systems.detector import Status
from semeval_mgt.systems.system import System, Verdict

MIXED, UNSURE = "mixed", "unsure, not flagged"
_UNJUDGED = {Status.TOO_SHORT: "too short to judge"}


def machine_score(system: System, verdict: Verdict) -> float | None:
    """One number that is higher for a machine's text, where the subtask has one."""
    kind = system.detector.subtask.kind
    return None if verdict.score is None else kind.machine_score(verdict.score)


def tone(system: System, verdict: Verdict) -> str:
    """One of human, machine, mixed, unsure and unjudged."""
    detector = system.detector
    if verdict.score is None:
        return "unjudged"
    if verdict.is_mixed:
        return MIXED
    if detector.subtask.kind.flags_whole_text(verdict.label) or verdict.machine_share:
        return "machine"
    can_lean = detector.gives_probabilities and detector.subtask.kind.has_threshold
    return "unsure" if can_lean and (machine_score(system, verdict) or 0) >= 0.5 else "human"


def in_words(system: System, verdict: Verdict) -> str:
    """The verdict, with the reason if the text was not judged."""
    if verdict.status is Status.NOT_READ:
        return ": ".join([verdict.status.value, *verdict.notes])
    if verdict.score is None:
        return _UNJUDGED.get(verdict.status, verdict.status.value)
    subtask, name = system.detector.subtask, tone(system, verdict)
    if name == MIXED and not subtask.kind.has_threshold:
        name = f"{MIXED}: {subtask.kind.describe(verdict.label)}"
    elif name == "machine" and subtask.kind.flags_whole_text(verdict.label):
        name = subtask.kind.describe(verdict.label)
    elif name == "unsure":
        name = UNSURE
    return f"{name} (partly read)" if verdict.status is Status.PARTLY_READ else name


def remarks(verdict: Verdict) -> tuple[str, ...]:
    """The notes that `in_words` has not given."""
    return () if verdict.status is Status.NOT_READ else verdict.notes


def figure(system: System, verdict: Verdict) -> str:
    if (value := machine_score(system, verdict)) is None:
        return "-"
    if not system.detector.gives_probabilities:
        return f"{value * system.detector.threshold_sign:.4g}"
    return ">99.9%" if value > 0.999 else "<0.1%" if value < 0.001 else f"{value:.1%}"


def figure_name(system: System) -> str:
    return "probability of machine" if system.detector.gives_probabilities else "value"


def share(verdict: Verdict) -> str:
    """A part is never rounded to none or all."""
    if verdict.machine_share is None:
        return "-"
    part = verdict.machine_share
    return f"{min(max(part, 0.01), 0.99) if verdict.is_mixed else part:.0%}"


def as_percent(rate: float) -> str:
    return f"{float(f'{100 * rate:.2g}'):g}%"


def expected_false_flags(system: System, verdicts: Sequence[Verdict]) -> str | None:
    """None if nothing was judged."""
    judged = [verdict for verdict in verdicts if verdict.score is not None]
    rates = [rate for each in judged if (rate := each.false_positive_rate) is not None]
    if not judged:
        return None
    if len(rates) < len(judged):
        what = "threshold" if system.detector.subtask.kind.has_threshold else "system"
        return f"This {what} is not calibrated, so its rate of false flags is unknown."
    return (
        f"Among {len(rates):,} honest text{'s' * (len(rates) != 1)}, expect up to "
        f"{sum(rates):,.2f} false flags ({as_percent(sum(rates) / len(rates))}) if they are like "
        "the calibration texts."
    )

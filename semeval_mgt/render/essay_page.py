"""Verdicts and marked texts as one page that needs no network and runs no script."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from semeval_mgt import __version__
from semeval_mgt.render.blocks import harmless
from semeval_mgt.render.verdicts import marked_pieces
from semeval_mgt.systems.system import System, Verdict
from semeval_mgt.workflows import wording
from semeval_mgt.workflows.runs import Run

Paragraph = list[tuple[str, bool]]

TONES = {
    "machine": "machine",
    "mixed": "mixed",
    "unsure": "unsure",
    "human": "human",
    "unjudged": "not judged",
}


@dataclass(frozen=True)
class _Entry:
    name: str
    tone: str
    words: str
    figure: str
    share: str
    remarks: Sequence[str]
    rate: str | None
    marks_passages: bool
    paragraphs: list[Paragraph]


def essay_page(runs: Sequence[Run]) -> str:
    entries = [
        _entry(run.system, str(row.id), row.text, verdict)
        for run in runs
        for row, verdict in zip(run.source, run.verdicts, strict=True)
    ]
    system, tones = runs[0].system, Counter(entry.tone for entry in entries)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(
        (files(__package__) / "essay_page.html.jinja").read_text("utf-8")
    )
    page = template.render(
        entries=entries,
        tones=tones,
        counts=", ".join(f"{tones[tone]:,} {name}" for tone, name in TONES.items() if tones[tone]),
        figure_name=wording.figure_name(system) if {e.figure for e in entries} != {"-"} else None,
        has_shares={entry.share for entry in entries} != {"-"},
        gives_probabilities=system.detector.gives_probabilities,
        expected=wording.expected_false_flags(system, [v for run in runs for v in run.verdicts]),
        warnings=[warning for run in runs for warning in run.warnings],
        system=system.name,
        version=__version__,
    )
    return harmless(page)


def _entry(system: System, name: str, text: str, verdict: Verdict) -> _Entry:
    rate = verdict.false_positive_rate
    return _Entry(
        name,
        wording.tone(system, verdict),
        wording.in_words(system, verdict),
        wording.figure(system, verdict),
        wording.share(verdict),
        wording.remarks(verdict),
        None if rate is None else wording.as_percent(rate),
        verdict.machine_share is not None,
        [each for each in _paragraphs(text, verdict) if any(piece.strip() for piece, _ in each)],
    )


def _paragraphs(text: str, verdict: Verdict) -> Iterator[Paragraph]:
    """Each is an element of its own, so that it takes the direction of its own script."""
    paragraph: Paragraph = []
    for piece, is_flagged in marked_pieces(text, verdict):
        for number, line in enumerate(piece.split("\n")):
            if number:
                yield paragraph
                paragraph = []
            if line:
                paragraph.append((line, is_flagged))
    yield paragraph

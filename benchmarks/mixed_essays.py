"""How often honest essays get a mark, and how often one machine paragraph in an essay is found."""

import random
import re
from pathlib import Path

import click

from semeval_mgt import load_system, read_rows
from semeval_mgt.compute.runtime import configure_own_process
from semeval_mgt.compute.spread import map_spread
from semeval_mgt.scoring.intervals import Rate
from semeval_mgt.systems.system import Verdict

HUMAN_PARAGRAPHS, HUMAN_WORDS, MACHINE_WORDS = 4, 90, 120
# Of the paragraph that is marked, and of the marks that lie in it.
LEAST_SHARE = 0.6


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", " ".join(text.split()))


def take_paragraph(remaining: list[str], words: int) -> str:
    taken: list[str] = []
    while remaining and len(" ".join(taken).split()) < words:
        taken.append(remaining.pop(0))
    return " ".join(taken)


def mixed_essay(human: str, machine: str, rng: random.Random) -> tuple[str, str]:
    """The essay, and the machine's paragraph in it."""
    own = sentences(human)
    parts = [part for _ in range(HUMAN_PARAGRAPHS) if (part := take_paragraph(own, HUMAN_WORDS))]
    inserted = take_paragraph(sentences(machine)[1:], MACHINE_WORDS)
    parts.insert(rng.randint(1, max(1, len(parts) - 1)), inserted)
    return "\n\n".join(parts), inserted


def is_found(text: str, paragraph: str, verdict: Verdict) -> bool:
    first = text.index(paragraph)
    last, spans = first + len(paragraph), verdict.spans
    inside = sum(max(0, min(end, last) - max(start, first)) for start, end in spans)
    return inside >= LEAST_SHARE * max(len(paragraph), sum(end - start for start, end in spans))


def show(name: str, outcomes: list[bool]) -> None:
    low, high = Rate(count := sum(outcomes), len(outcomes)).interval
    share = count / len(outcomes)
    click.echo(f"{name}: {count} of {len(outcomes)}, {share:.1%} ({low:.1%} to {high:.1%})")


@click.command(help=__doc__)
@click.argument("essays", type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=120, show_default=True, help="How many mixed essays to make.")
def main(essays: Path, count: int) -> None:
    configure_own_process()
    rows, rng, system = list(read_rows(essays, "A-mono")), random.Random(0), load_system()
    honest = [row.text for row in rows if not row.label]
    verdicts = map_spread(system.judge, honest, len(honest), "Honest essays")
    show("Honest essays with a flag or a mark", [bool(each.spans) for each in verdicts])
    humans = [text for text in honest if len(text.split()) >= 300]
    machines = [row.text for row in rows if row.label and len(row.text.split()) >= 160]
    rng.shuffle(humans)
    rng.shuffle(machines)
    made = [mixed_essay(*pair, rng) for pair in zip(humans, machines[:count], strict=False)]
    verdicts = map_spread(system.judge, [text for text, _ in made], len(made), "Mixed essays")
    found = [is_found(*essay, each) for essay, each in zip(made, verdicts, strict=True)]
    show("Machine paragraphs found", found)


if __name__ == "__main__":
    main()

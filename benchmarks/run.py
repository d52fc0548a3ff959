"""Time the package beside its peers, and every command. Keep the machine idle."""

import os
import tempfile
from itertools import groupby
from pathlib import Path

import click
import commands
import peers
import scale
from bench import Bench

SECTIONS = {
    "essays": (peers.COLUMNS, peers.essays),
    "exam_essays": (peers.COLUMNS, peers.exam_essays),
    "short_texts": (peers.COLUMNS, peers.short_texts),
    "other_languages": (peers.COLUMNS, peers.other_languages),
    "encoders": (peers.COLUMNS, peers.encoders),
    "scoring": (peers.COLUMNS, peers.scoring),
    "gpu": (peers.COLUMNS, peers.gpu),
    "commands": (commands.COLUMNS, commands.every_command),
    "features": (commands.COLUMNS, commands.features),
    "scale": (scale.COLUMNS, scale.at_scale),
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--paper-python", type=Path, default=".venv-paper/bin/python", show_default=True)
@click.option("--encoder", type=Path, default="models/small/mono/baseline", show_default=True)
@click.option("--rounds", default=3, show_default=True)
@click.option(
    "--only", multiple=True, type=click.Choice(list(SECTIONS)), help="[default: all but gpu]"
)
def main(data: Path, paper_python: Path, encoder: Path, rounds: int, only: tuple[str, ...]) -> None:
    chosen = [SECTIONS[name] for name in only or SECTIONS if only or name != "gpu"]
    with tempfile.TemporaryDirectory() as work:
        os.environ["SEMEVAL_MGT_CACHE"] = work
        bench = Bench(data, paper_python, encoder.resolve(), rounds, Path(work))
        for columns, sections in groupby(chosen, key=lambda section: section[0]):
            click.echo(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
            for cells in (cells for _, section in sections for cells in section(bench)):
                click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

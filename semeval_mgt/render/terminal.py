"""Blocks on a terminal. Users' text is never read as markup."""

from collections.abc import Iterable

import rich.table
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from semeval_mgt.render.blocks import Block, Line, Quote, Table, harmless

STYLES = {"text": "", "heading": "bold", "note": "dim", "warning": "bold yellow"}
QUOTE_CHARACTERS = 380


def _table(block: Table) -> rich.table.Table:
    table = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for number, name in enumerate(block.columns):
        is_text = number < block.text_columns
        table.add_column(
            Text(harmless(name)), justify="left" if is_text else "right", overflow="fold"
        )
    for row in block.rows:
        table.add_row(*(Text(harmless(cell)) for cell in row))
    return table


def show(blocks: Iterable[Block]) -> None:
    console = Console()

    def line(text: str, kind: str) -> None:
        console.print(Text(harmless(text), STYLES[kind]))

    after_table = False
    for number, block in enumerate(blocks):
        starts_section = isinstance(block, Table) or (
            isinstance(block, Line) and block.kind == "heading"
        )
        if number and (starts_section or after_table):
            console.print()
        after_table = isinstance(block, Table)
        if isinstance(block, Line):
            line(block.text, block.kind)
        elif isinstance(block, Quote):
            line(block.source, "note")
            words = " ".join(block.text[: 4 * QUOTE_CHARACTERS].split())
            shown = words[:QUOTE_CHARACTERS] + ("..." if len(words) > QUOTE_CHARACTERS else "")
            if shown:
                console.print(Padding(Text(harmless(shown)), (0, 0, 0, 2), expand=False))
        else:
            line(block.title, "heading")
            console.print(_table(block))
            if block.caption:
                line(block.caption, "note")

"""What `perplexity` prints."""

from pathlib import Path

from semeval_mgt.render.blocks import Block, Line, Table
from semeval_mgt.workflows.perplexity import Perplexities


def perplexity_blocks(found: Perplexities) -> list[Block]:
    files = {each.file for each in found.distributions}
    names_differ = len({Path(file).name for file in files}) == len(files)
    blocks: list[Block] = []
    for lm in dict.fromkeys(each.lm for each in found.distributions):
        rows = [
            [
                Path(each.file).name if names_differ else each.file,
                each.label,
                f"{len(each.values):,}",
                *(f"{value:,.2f}" for value in (each.mean, *each.quartiles)),
            ]
            for each in found.distributions
            if each.lm == lm
        ]
        columns = ["file", "class", "texts", "mean", "quartile 1", "median", "quartile 3"]
        blocks.append(Table(f"Perplexity under {lm}", columns, rows, text_columns=2))
    return blocks + [Line(sentence, "warning") for sentence in found.reversals]

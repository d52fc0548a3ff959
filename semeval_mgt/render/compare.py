"""What `compare` prints."""

from itertools import takewhile
from pathlib import PurePath

from semeval_mgt.render.blocks import Line, Table, percent
from semeval_mgt.workflows.compare import Comparison, Entry


def _shared_length(parts: list[tuple[str, ...]]) -> int:
    return len(list(takewhile(lambda names: len(set(names)) == 1, zip(*parts, strict=False))))


def _short_names(paths: list[str]) -> dict[str, str]:
    """Leave out the folders, and the file name, that all the paths share."""
    parts = [PurePath(path).parts for path in paths]
    start = _shared_length([each[:-1] for each in parts])
    end = _shared_length([each[start + 1 :][::-1] for each in parts])
    kept = ("/".join(each[start : len(each) - end]).removesuffix(".jsonl") for each in parts)
    return dict(zip(paths, kept, strict=True))


def _cells(entry: Entry) -> dict[str, str]:
    result, (low, high) = entry.result, entry.result.interval
    if result.confusion:
        cells = {"accuracy": f"{result.metric:.4f}", "95% interval": f"{low:.3f}-{high:.3f}"}
        cells |= {
            "macro-F1": f"{result.confusion.macro_f1:.4f}",
            "FPR": percent(result.confusion.false_positives),
        }
    else:
        cells = {"MAE": f"{result.metric:.3f}", "95% interval": f"{low:.2f}-{high:.2f}"}
    p_value = entry.p_value
    return cells | {
        "AUC": "-" if entry.auc is None else f"{entry.auc:.3f}",
        "p": "-" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}",
        "rank": f"{result.rank.place}/{result.rank.teams}" if result.rank else "-",
    }


def comparison_blocks(comparison: Comparison) -> list[Line | Table]:
    results = [entry.result for entry in comparison.entries]
    names = _short_names([result.predictions for result in results])
    cells = [_cells(entry) for entry in comparison.entries]
    columns = [column for column in cells[0] if any(row[column] != "-" for row in cells)]
    first = results[0]
    test = "McNemar's exact test" if first.confusion else "the sign test"
    blocks: list[Line | Table] = [
        Table(
            f"Subtask {first.subtask.name}, {first.rows:,} rows of {first.gold}",
            ["system", *columns],
            [
                [names[r.predictions], *(row[c] for c in columns)]
                for r, row in zip(results, cells, strict=True)
            ],
            caption=("FPR: human texts flagged as machine. " if first.confusion else "")
            + f"p: {test} against the first row, not adjusted for the number of rows.",
        )
    ]
    if comparison.seed_groups:
        rows = [
            [g.name, str(len(g.files)), f"{g.mean:.4f} ± {g.sd:.4f}"]
            for g in comparison.seed_groups
        ]
        blocks.append(Table("Over seeds", ["system", "runs", f"{columns[0]}, mean ± SD"], rows))
    return blocks + [
        Line(f"{names[r.predictions]}: {note}", "warning") for r in results for note in r.caveats
    ]

"""What `score` prints."""

from semeval_mgt.render.blocks import Block, Line, Table, percent, percent_with_interval
from semeval_mgt.scoring.intervals import Rate
from semeval_mgt.scoring.metrics import Confusion
from semeval_mgt.scoring.result import Result

MOST_GROUPS = 25
SLICE_NAMES = {"model": "generator (model)", "lang": "language (lang)"}


def score_blocks(result: Result) -> list[Block]:
    low, high = result.interval
    name = "accuracy" if result.confusion else "mean absolute error"
    blocks: list[Block] = [
        Line(f"Subtask {result.subtask.name}, {result.rows:,} rows", "heading"),
        Line(f"predictions: {result.predictions}", "note"),
        Line(f"gold: {result.gold}", "note"),
        *(Line(caveat, "warning") for caveat in result.caveats),
        Line(f"{name} {result.metric:.5f} (95% interval {low:.5f} to {high:.5f})", "heading"),
    ]
    if confusion := result.confusion:
        blocks += [
            Line(f"macro-F1 {confusion.macro_f1:.5f}, micro-F1 {result.metric:.5f}"),
            _spelled_out(
                "false positives: human texts flagged as machine", confusion.false_positives
            ),
            _spelled_out(
                "false negatives: machine texts passed as human", confusion.false_negatives
            ),
        ]
    if result.rank:
        blocks.append(
            Line(f"This would have ranked {result.rank.place} among {result.rank.teams} teams.")
        )
    if confusion:
        blocks += [
            _matrix(confusion, result.subtask.classes),
            _per_class(confusion, result.subtask.classes),
        ]
        blocks += [_slice(by, groups) for by, groups in result.slices.items()]
    return blocks


def _spelled_out(name: str, rate: Rate) -> Line:
    return Line(
        f"{name}, {rate.count:,} of {rate.total:,}" + (f", {percent(rate)}" if rate.total else "")
    )


def _matrix(confusion: Confusion, classes: tuple[str, ...]) -> Table:
    gap = " " if len(classes) == 2 else "\n"
    rows = [
        [f"gold {name}", *(f"{n:,}{gap}({percent(Rate(n, sum(row)))})" for n in row)]
        for name, row in zip(classes, confusion.counts, strict=True)
    ]
    return Table(
        "Confusion matrix, with row percentages",
        ["", *(f"predicted{gap}{c}" for c in classes)],
        rows,
    )


def _per_class(confusion: Confusion, classes: tuple[str, ...]) -> Table:
    rows = [
        [classes[label], f"{s.precision:.4f}", f"{s.recall:.4f}", f"{s.f1:.4f}", f"{s.support:,}"]
        for label, s in confusion.per_class.items()
    ]
    return Table("By class", ["class", "precision", "recall", "F1", "rows"], rows)


def _slice(by: str, groups: dict[str, Confusion]) -> Table:
    rows = [
        [
            group[:60],
            f"{matrix.errors.total:,}",
            *map(
                percent_with_interval,
                (matrix.errors, matrix.false_positives, matrix.false_negatives),
            ),
        ]
        for group, matrix in list(groups.items())[:MOST_GROUPS]
    ]
    return Table(
        f"Errors by {SLICE_NAMES.get(by, by)}, worst first, with 95% intervals",
        [by.split(" in ")[0], "rows", "errors", "false positives", "false negatives"],
        rows,
        caption=f"{len(groups) - len(rows):,} more groups do as well or better."
        if len(groups) > len(rows)
        else "",
    )

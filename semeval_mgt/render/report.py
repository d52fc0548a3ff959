"""What `report` adds to the score."""

from collections.abc import Sequence
from typing import Any

from semeval_mgt.analysis.scores import ScoreAnalysis
from semeval_mgt.render.blocks import Block, Line, Quote, Table, percent, percent_with_interval
from semeval_mgt.scoring.labels import NO_VALUE, SLICE_FIELDS
from semeval_mgt.workflows.report import FALSE_NEGATIVE, FALSE_POSITIVE, Report

BARS = " ▁▂▃▄▅▆▇█"
MOST_COPIES = 10


def sparkline(counts: Sequence[int]) -> str:
    return "".join(BARS[-(-(len(BARS) - 1) * count // max(*counts, 1))] for count in counts)


def threshold_blocks(scores: ScoreAnalysis) -> list[Block]:
    low, high = scores.auc_interval
    rows = [
        [
            p.name,
            f"{p.threshold:.6g}" if p.detected.count + p.false_positives.count else "above all",
            percent(p.false_positives),
            percent_with_interval(p.detected),
            percent(p.accuracy),
        ]
        for p in scores.points
    ]
    return [
        Line(f"AUC {scores.auc:.4f} (95% interval {low:.4f} to {high:.4f})", "heading"),
        Table(
            "What another threshold would have given",
            ["choice", "threshold", "false pos.", "detection rate", "accuracy"],
            rows,
            caption="Chosen with this file's labels in hand: expect less on new data.",
        ),
    ]


def text_plots(scores: ScoreAnalysis) -> list[Block]:
    """The histograms and the reliability plot, for a terminal."""
    span = f"scores from {scores.bin_edges[0]:.3g} to {scores.bin_edges[-1]:.3g}"
    rows = [[name, f"|{sparkline(counts.tolist())}|"] for name, counts in scores.histograms.items()]
    blocks: list[Block] = [Table("Score histograms", ["class", span], rows, text_columns=2)]
    if scores.reliability:
        rows = [
            [f"{mean:.2f}", f"{r.total:,}", percent_with_interval(r)]
            for mean, r in scores.reliability
        ]
        blocks.append(Table("Reliability", ["mean score", "rows", "really machine"], rows))
    return blocks


def training_blocks(report: Report) -> list[Block]:
    if report.copies is None:
        return []
    rows = [
        [s.mark, percent_with_interval(s.on_train), percent_with_interval(s.on_gold)]
        for s in report.shortcuts
    ]
    blocks: list[Block] = [
        Table(
            "Shortcuts: accuracy from one surface mark alone",
            ["mark", "held-out train", "gold"],
            rows,
            caption="A mark that works on train and fails on gold is a trap for any detector.",
        )
    ]
    title = f"Near copies: {len(report.copies):,} of {report.result.rows:,} gold texts are in train"
    rows = [[str(a), str(b), f"{share:.0%}"] for a, b, share in report.copies[:MOST_COPIES]]
    return [
        *blocks,
        Table(title, ["gold id", "train id", "shared"], rows, 2)
        if rows
        else Line(title, "heading"),
    ]


def error_blocks(report: Report, most: int) -> list[Block]:
    blocks: list[Block] = []
    for kind in (FALSE_POSITIVE, FALSE_NEGATIVE):
        if errors := [error for error in report.errors if error["error"] == kind]:
            which = "First" if errors[0]["score"] is None else "Most confident"
            blocks.append(
                Line(f"{which} {kind}s, {min(most, len(errors))} of {len(errors):,}", "heading")
            )
            blocks += [Quote(_origin(error), error.get("text", "")) for error in errors[:most]]
    return blocks


def _origin(error: dict[str, Any]) -> str:
    fields = [
        f"{name} {error[name]}"
        for name in ("id", *SLICE_FIELDS)
        if error.get(name, NO_VALUE) != NO_VALUE
    ]
    return ", ".join(fields + ([] if error["score"] is None else [f"score {error['score']:.4g}"]))

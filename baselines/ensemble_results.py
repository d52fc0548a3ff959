"""The ensemble's tables in docs/model-card.md. Runs land in submissions/."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import click
from sklearn.metrics import roc_auc_score
from training_sample import in_text_order

import semeval_mgt
from semeval_mgt.render.blocks import Table, percent_with_interval
from semeval_mgt.render.markup import markdown
from semeval_mgt.scoring.intervals import Rate
from semeval_mgt.scoring.metrics import Confusion
from semeval_mgt.systems.system import Verdict
from semeval_mgt.task.rows import Row

FILES = {
    "wide/test": "A-mono",
    "wide/essays_test": "A-mono",
    "task/mono_test": "A-mono",
    "task/mono_dev": "A-mono",
    "task/multi_dev": "A-multi",
}
COLUMNS = ["rows", "not judged", "accuracy", "humans flagged", "machine missed", "AUC"]
Judged = Sequence[tuple[Row, Verdict]]
EDITS: dict[str, Callable[[str], str]] = {
    "wrapped at 60, double spaces, zero-width marks": lambda text: textwrap.fill(
        text, 60, break_long_words=False
    ).replace(" ", " \u200b "),
    "quotes straightened": lambda text: text.translate(str.maketrans("‘’“”", "''\"\"")),
    "last 40 characters cut off": lambda text: text[:-40],
}
EDITED_ROWS = 200


def cells(judged: Judged) -> list[str]:
    labels = [row.label or 0 for row, _ in judged]
    confusion = Confusion.of(labels, [verdict.label for _, verdict in judged], 2)
    scores = [verdict.score or 0 for _, verdict in judged]
    return [
        f"{len(judged):,}",
        str(sum(verdict.score is None for _, verdict in judged)),
        *map(
            percent_with_interval,
            (confusion.accuracy, confusion.false_positives, confusion.false_negatives),
        ),
        f"{roc_auc_score(labels, scores):.3f}" if len(set(labels)) > 1 else "-",
    ]


def sliced(name: str, judged: Judged, group_of: Callable[[Row], str]) -> Table:
    groups = defaultdict(list)
    for pair in judged:
        groups[group_of(pair[0])].append(pair)
    return Table("", [name, *COLUMNS], [[group, *cells(groups[group])] for group in sorted(groups)])


def length_band(row: Row) -> str:
    words = len(row.text.split())
    return next(
        name
        for bound, name in ((100, "0-99"), (200, "100-199"), (400, "200-399"), (1e9, "400+"))
        if words < bound
    )


def robustness(judged: Judged) -> Table:
    before = {row.text: verdict.label for row, verdict in judged}
    texts = [row["text"] for row in in_text_order({"text": text} for text in before)][:EDITED_ROWS]
    system, rows = semeval_mgt.load_system(), []
    for name, edit in EDITS.items():
        after = system.judge([edit(text) for text in texts])
        changed = sum(v.label != before[text] for text, v in zip(texts, after, strict=True))
        rows.append([name, percent_with_interval(Rate(changed, len(texts)))])
    return Table("", ["edit", "labels changed"], rows)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--work", type=Path, default="models", show_default=True)
def main(data: Path, work: Path) -> None:
    def run(file: str, name: str) -> Judged:
        path, subtask = data / f"{file}.jsonl", FILES[file]
        folder = Path("submissions", subtask, name, file.removeprefix("task/").replace("/", "_"))
        system = name if name == "ensemble" else work / f"{name}-{subtask}"
        (done,) = semeval_mgt.predict(
            path, subtask=subtask, system=system, output=folder / "predictions.jsonl"
        )
        return list(zip(semeval_mgt.read_rows(path, subtask), done.verdicts, strict=True))

    runs = {
        (file, name): run(file, name)
        for file in FILES
        for name in ("ensemble", "ensemble-task-only")
    }
    shipped = {file: runs[file, "ensemble"] for file in FILES}
    english = [pair for file in FILES if FILES[file] == "A-mono" for pair in shipped[file]]
    tables = [
        Table(
            "",
            ["file", "system", *COLUMNS],
            [[*key, *cells(each)] for key, each in runs.items()],
            2,
        ),
        sliced("essays_test source", shipped["wide/essays_test"], lambda row: row.fields["source"]),
        sliced("multi_dev language", shipped["task/multi_dev"], lambda row: row.fields["lang"]),
        sliced("mono_test generator", shipped["task/mono_test"], lambda row: row.fields["model"]),
        sliced("words", english, length_band),
        robustness(shipped["wide/test"]),
    ]
    click.echo(markdown(tables))


if __name__ == "__main__":
    main()

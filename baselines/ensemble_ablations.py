"""Compare the ensemble's designs on training data alone, with domains or generators held out.

Run build_shipped.py first: this reads its training files, and its statistics from the cache.
"""

import re
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
from build_shipped import ENGLISH, ENSEMBLES
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import scale

import semeval_mgt
from semeval_mgt.render.blocks import Table, percent, percent_with_interval
from semeval_mgt.render.markup import markdown
from semeval_mgt.scoring.intervals import Rate
from semeval_mgt.systems.ensemble.detector import Ensemble
from semeval_mgt.systems.ensemble.experts import Sample
from semeval_mgt.systems.ensemble.fitting import LENGTH_BANDS, fit_head, fit_mixer
from semeval_mgt.systems.ensemble.head import OTHER
from semeval_mgt.systems.ensemble.training import Corpus
from semeval_mgt.systems.rule import conformal_threshold
from semeval_mgt.task.subtasks import A_MULTI
from semeval_mgt.workflows.training_data import read_training_data

MAX_FPR, FEWEST_TOKENS = 0.02, 48
FAMILIES = (
    "(?i)smollm|flan|^gpt2$",
    "(?i)claude|gemini|palm",
    "(?i)llama|cohere|neo|opt-|gpt-j|xl",
    "",
)


def rates(labels: np.ndarray, scores: np.ndarray, threshold: float) -> tuple[Rate, Rate]:
    human, machine = (scores[labels == label] >= threshold for label in (0, 1))
    return Rate(int(human.sum()), len(human)), Rate(int(machine.sum()), len(machine))


def designs(sample: Sample, folds: np.ndarray) -> dict[str, np.ndarray]:
    """Each design's held-out score for every window."""
    tokens = [window.views["tokens"] for window in sample.windows]
    summaries = scale([np.r_[each.mean(0), each.std(0)] for each in tokens])
    model, split = LogisticRegression(max_iter=500), PredefinedSplit(folds)
    _, held = fit_head(sample, folds, seed=0)
    opinions = held.opinions[:, :, 0].numpy()
    return {
        "Perplexity under the base model": np.array([each[:, 0].mean() for each in tokens]),
        "Linear model of token summaries": cross_val_predict(
            model, summaries, sample.labels, cv=split, method="decision_function"
        ),
        "RoBERTa's states": opinions[:, 0],
        "SmolLM2's states": opinions[:, 1],
        "Token network": opinions[:, 2],
        "Token network and SmolLM2's states": fit_mixer(sample, held.rows, held.opinions[:, 1:])[1][
            :, 0
        ].numpy(),
        "All three (shipped)": held.log_odds[:, 0].numpy(),
    }


def by_group(
    title: str,
    groups: np.ndarray,
    labels: np.ndarray,
    scores: np.ndarray,
    threshold: float,
    name: Callable[[int], str] = str,
) -> Table:
    rows = []
    for group in np.unique(groups):
        inside = groups == group
        if np.bincount(labels[inside], minlength=2).min() >= 30:
            found = rates(labels[inside], scores[inside], threshold)
            auc = roc_auc_score(labels[inside], scores[inside])
            rows.append(
                [name(group), f"{inside.sum():,}", f"{auc:.3f}", *map(percent_with_interval, found)]
            )
    return Table(title, [title, "windows", "AUC", "humans flagged", "detected"], rows)


def english_tables(work: Path, ensemble: Ensemble) -> list[Table]:
    corpus = Corpus(
        read_training_data(
            [work / f"{n}.jsonl" for n in ENGLISH], None, A_MULTI, "label", work
        ).train
    )
    sample, by_domain, crops = corpus.sample(corpus.english_crops(), ensemble.reader("en"), 2, 0)
    generators = [corpus.examples.generators[crop.row] for crop in crops]
    families = [
        next(n for n, pattern in enumerate(FAMILIES) if re.search(pattern, g)) for g in generators
    ]
    by_generator = np.where(sample.labels == 0, np.arange(len(crops)) % len(FAMILIES), families)
    lengths = np.array([window.length for window in sample.windows])
    labels, judged = sample.labels, lengths >= FEWEST_TOKENS
    results = [designs(sample, folds) for folds in (by_domain, by_generator)]

    def threshold(scores: np.ndarray) -> float:
        return conformal_threshold(scores[judged & (labels == 0)].tolist(), MAX_FPR)

    def cells(scores: np.ndarray) -> list[str]:
        detected = rates(labels[judged], scores[judged], threshold(scores))[1]
        return [f"{roc_auc_score(labels[judged], scores[judged]):.3f}", percent(detected)]

    rows = [[name, *cells(results[0][name]), *cells(results[1][name])] for name in results[0]]
    columns = ["design", "new domain: AUC", "detected", "new generator: AUC", "detected"]
    shipped, bands = results[0]["All three (shipped)"], np.digitize(lengths, LENGTH_BANDS) - 1
    domains = np.array([crop.domain for crop in crops])
    return [
        Table(f"{judged.sum():,} windows, {labels[judged].sum():,} machine", columns, rows),
        by_group(
            "tokens from",
            bands,
            labels,
            shipped,
            threshold(shipped),
            lambda b: str(LENGTH_BANDS[b]),
        ),
        by_group("domain", domains[judged], labels[judged], shipped[judged], threshold(shipped)),
    ]


def language_table(work: Path, ensemble: Ensemble) -> Table:
    files = [work / f"{name}.jsonl" for name in ENSEMBLES["A-multi"]]
    corpus = Corpus(read_training_data(files, None, A_MULTI, "label", work).train)
    sample, folds, crops = corpus.sample(corpus.multilingual_crops(), ensemble.reader(OTHER), 2, 0)
    head, held = fit_head(sample, folds, seed=0)
    judged = np.array([sample.windows[row].length >= head.fewest_tokens for row in held.rows])
    rows, scores = held.rows[judged], held.log_odds[:, 0].numpy()[judged]
    labels, languages = sample.labels[rows], np.array([crops[row].domain for row in rows])
    return by_group(
        "language",
        languages,
        labels,
        scores,
        conformal_threshold(scores[labels == 0].tolist(), MAX_FPR),
    )


@click.command()
@click.option("--work", type=Path, default="models", show_default=True)
def main(work: Path) -> None:
    ensemble = semeval_mgt.load_system("ensemble", "A-multi").detector
    assert isinstance(ensemble, Ensemble)
    click.echo(markdown([*english_tables(work, ensemble), language_table(work, ensemble)]))


if __name__ == "__main__":
    main()

"""From labelled texts to a head per route, and the rule that calibrates them."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from semeval_mgt.compute.spread import map_spread
from semeval_mgt.errors import MgtError
from semeval_mgt.feedback import log
from semeval_mgt.systems.calibration import fitted_rule
from semeval_mgt.systems.detector import Fit, Job, Score
from semeval_mgt.systems.ensemble.crops import training_crop
from semeval_mgt.systems.ensemble.documents import FEWEST_WORDS, prepare
from semeval_mgt.systems.ensemble.features import Features, joined
from semeval_mgt.systems.ensemble.fit_network import FEWEST_BLOCKS, fit_network, make_sample
from semeval_mgt.systems.ensemble.fit_tagger import Splicer, Tagged, fit_tagger
from semeval_mgt.systems.ensemble.head import Head
from semeval_mgt.systems.ensemble.network import Scaler
from semeval_mgt.systems.ensemble.reader import WindowReader
from semeval_mgt.systems.ensemble.readings import ReadWindow, read_windows
from semeval_mgt.systems.ensemble.windows import Window
from semeval_mgt.systems.groups import OTHER
from semeval_mgt.systems.rule import DecisionRule, most_accurate_threshold, texts_needed
from semeval_mgt.systems.system import System
from semeval_mgt.task.kinds.boundary import word_start
from semeval_mgt.task.language import ENGLISH
from semeval_mgt.task.subtasks import A_MULTI, HUMAN, MACHINE
from semeval_mgt.training.examples import Examples, hold_out

if TYPE_CHECKING:
    from semeval_mgt.systems.ensemble.detector import Ensemble

NETWORKS, FEWEST_PER_CLASS, FEWEST_CORPORA = 3, 10, 3
HELD_OUT_SHARE, MOST_CALIBRATION_TEXTS = 0.12, 3000


class Piece(NamedTuple):
    """A run of tokens by one author."""

    features: Features
    label: int
    generator: str
    genre: str


def _has_enough(labels: Sequence[int]) -> bool:
    return min(labels.count(HUMAN), len(labels) - labels.count(HUMAN)) >= FEWEST_PER_CLASS


def _read(reader: WindowReader, windows: Sequence[Window]) -> list[ReadWindow]:
    by_text = dict(zip((window.text for window in windows), windows, strict=True))
    texts = [window.text for window in windows]
    reads = map_spread(
        lambda chunk: list(read_windows(reader, [by_text[t]._replace(start=0) for t in chunk])),
        texts,
        len(texts),
        "Reading",
    )
    return [r._replace(starts=r.starts + w.start) for r, w in zip(reads, windows, strict=True)]


def routes_and_crops(texts: Sequence[str]) -> list[tuple[str, Window | None]]:
    documents = (prepare(text, [ENGLISH]) for text in texts)
    return [
        (
            d.route,
            training_crop(d.prose, with_edits=d.route == ENGLISH) if d.is_long_enough else None,
        )
        for d in documents
    ]


def read_pieces(
    reader: WindowReader, examples: Examples, crops: Sequence[Window]
) -> tuple[list[Piece], list[float]]:
    """A piece per crop, and the perplexities that were found on the way."""
    reads = _read(reader, crops)
    columns = zip(reads, examples.labels, examples.generators, examples.sources, strict=True)
    pieces = [Piece(read.features, label, model, genre) for read, label, model, genre in columns]
    return pieces, [read.perplexity for read in reads if read.perplexity]


def read_mixed(reader: WindowReader, examples: Examples) -> tuple[list[Tagged], list[Piece]]:
    """Subtask C's texts, and their parts that have one author."""
    documents = {n: prepare(t, [ENGLISH], whole=True) for n, t in enumerate(examples.texts)}
    documents = {n: d for n, d in documents.items() if d.route == ENGLISH and d.is_long_enough}
    stream = iter(_read(reader, [window for d in documents.values() for window in d.windows]))
    mixed, pieces = [], []
    for row, document in documents.items():
        boundary = document.prose.offset_of(word_start(document.text, examples.labels[row]))
        generator, genre = examples.generators[row], examples.sources[row]
        reads = [next(stream) for _ in document.windows]
        # A token starts with the space before its word.
        labels = [read.starts + 1 >= boundary for read in reads]
        features = joined([read.features for read in reads])
        mixed.append(Tagged(features, np.concatenate(labels), genre))
        for read, of_window in zip(reads, labels, strict=True):
            cut = int((~of_window[:, 1]).sum())
            parts = {HUMAN: (0, cut), MACHINE: (cut, len(of_window))}
            pieces += [
                Piece(read.features.part(start, stop), label, generator, genre)
                for label, (start, stop) in parts.items()
                if stop - start >= FEWEST_BLOCKS
            ]
    return mixed, pieces


def fit_head(
    reader: WindowReader,
    pieces: Sequence[Piece],
    classes: int,
    epochs: int,
    rng: np.random.Generator,
    count: int = NETWORKS,
) -> Head:
    """At least `count` networks, as many for each of the reader's models.

    Models err on different languages, and apart they correct each other better than in one network.
    """
    windows, labels = [piece.features for piece in pieces], [piece.label for piece in pieces]
    if not _has_enough(labels):
        raise _too_few()
    scaler = Scaler(windows[0].tokens.shape[-1], windows[0].states.shape[-1])
    scaler.fit([windows[row] for row in rng.permutation(len(windows))[:500]])
    generators, genres = [piece.generator for piece in pieces], [piece.genre for piece in pieces]
    sample = make_sample(windows, labels, generators, genres, classes)
    models = reader.state_columns()
    networks = [
        fit_network(sample, scaler, columns, classes, epochs, rng)
        for columns in models * math.ceil(count / len(models))
    ]
    return Head(scaler, networks, classes, None)


def add_tagger(
    head: Head, pieces: Sequence[Piece], mixed: Sequence[Tagged], rng: np.random.Generator
) -> None:
    splicer = Splicer(
        [piece.features for piece in pieces],
        [piece.label for piece in pieces],
        [piece.genre for piece in pieces],
    )
    head.tagger = fit_tagger(head, splicer, mixed, rng)


def _too_few() -> MgtError:
    return MgtError(
        f"The ensemble needs at least {2 * FEWEST_PER_CLASS} human and {2 * FEWEST_PER_CLASS} "
        f"machine texts that open differently, of {FEWEST_WORDS} words or more. "
        "Except in A-multi, they must be English."
    )


def calibration_rows(examples: Examples, max_fpr: float, seed: int) -> set[int]:
    """Whole corpora to hold out of training, the smallest first; or rows, if there are few."""
    names = [c or s for c, s in zip(examples.corpora, examples.sources, strict=True)]
    humans = Counter(n for n, x in zip(names, examples.labels, strict=True) if x == HUMAN)
    wanted = min(HELD_OUT_SHARE * humans.total(), MOST_CALIBRATION_TEXTS)
    wanted = min(max(wanted, texts_needed(max_fpr)), humans.total() / 3)
    chosen: list[str] = []
    for name, _ in reversed(humans.most_common()):
        chosen += [name] * (sum(humans[each] for each in chosen) < wanted)
    held = {row for row, name in enumerate(names) if name in chosen}
    kept = [label for row, label in enumerate(examples.labels) if row not in held]
    if len(humans) >= FEWEST_CORPORA and len(kept) >= len(held) and _has_enough(kept):
        log.info("Holding out %s to calibrate on.", ", ".join(chosen))
        return held
    log.info("Too few sources to hold any out: the calibration holds only for texts like these.")
    return set(hold_out(examples, wanted / humans.total(), seed)[1])


def fit_ensemble(detector: "Ensemble", job: Job) -> Fit:
    settings, kind = detector.settings, detector.subtask.kind
    if settings.threshold_by == "accuracy" and job.dev is None:
        raise MgtError("--threshold-by accuracy needs --dev, the texts to choose it on.")
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        rng = np.random.default_rng(settings.seed)
        if detector.finds_boundary:
            mixed, pieces = read_mixed(reader := detector.reader(ENGLISH), job.train)
            detector.heads = {ENGLISH: fit_head(reader, pieces, 2, settings.epochs, rng, count=1)}
            add_tagger(detector.heads[ENGLISH], pieces, mixed, rng)
            return Fit()
        humans, perplexities = _fit_heads(detector, job, rng)
    rule = calibrated_rule(detector, humans, job.dev) if kind.has_threshold else Fit().rule
    return Fit(rule, perplexities)


def _fit_heads(
    detector: "Ensemble", job: Job, rng: np.random.Generator
) -> tuple[list[str], list[float]]:
    """Set the heads. Return the human texts to calibrate on, and the training perplexities."""
    settings, train, calibrates = detector.settings, job.train, detector.subtask.kind.has_threshold
    found = map_spread(routes_and_crops, train.texts, len(train), "Preparing")
    crops = {row: crop for row, (_, crop) in enumerate(found) if crop}
    rows = {route: [row for row in crops if found[row][0] == route] for route in (ENGLISH, OTHER)}
    if detector.subtask.name != A_MULTI.name and (foreign := rows.pop(OTHER)):
        log.info("Left out %d texts that are not English.", len(foreign))
    rows = {route: own for route, own in rows.items() if _has_enough(train.take(own).labels)}
    if not rows:
        raise _too_few()
    dev = job.dev if job.dev and calibrates else train.take([])
    humans = [text for text, label in zip(dev.texts, dev.labels, strict=True) if label == HUMAN]
    in_dev = Counter(route for route, _ in routes_and_crops(humans))
    perplexities: list[float] = []
    for route, own in rows.items():
        if calibrates and in_dev[route] < FEWEST_PER_CLASS:
            held = [
                own[n] for n in calibration_rows(train.take(own), settings.max_fpr, settings.seed)
            ]
            humans += _some(
                [train.texts[row] for row in sorted(held) if train.labels[row] == HUMAN]
            )
            own = sorted(set(own).difference(held))
        if route == OTHER:
            own += _english_to_add(rows.get(ENGLISH, []), len(own))
        reader = detector.reader(route)
        pieces, measured = read_pieces(reader, train.take(own), [crops[row] for row in own])
        perplexities += measured
        head = fit_head(reader, pieces, len(detector.subtask.classes), settings.epochs, rng)
        if calibrates:
            add_tagger(head, pieces, (), rng)
        detector.heads[route] = head
    return humans, perplexities


def _english_to_add(english: list[int], others: int) -> list[int]:
    """An encoder's states are alike across languages, and English has more generators."""
    return english[: others // 3]


def _some(texts: list[str]) -> list[str]:
    return random.Random(0).sample(texts, min(len(texts), MOST_CALIBRATION_TEXTS))


def calibrated_rule(detector: "Ensemble", humans: list[str], dev: Examples | None) -> DecisionRule:
    wanted = detector.settings.max_fpr
    rule_from = partial(DecisionRule.as_strict_as_possible, max_fpr=wanted)
    rule, _ = fitted_rule(detector, humans, rule_from)
    if rule.max_fpr != wanted:
        log.warning("So few human texts support a false-positive rate of only %g.", rule.max_fpr)
    if dev is None or detector.settings.threshold_by != "accuracy":
        return rule
    scores = map_spread(detector.checked_scores, dev.texts, len(dev), "Dev")
    rough = System("", detector, DecisionRule.at(_most_accurate(scores, dev.labels)))
    threshold = _most_accurate(rough.settled(dev.texts, scores), dev.labels)
    log.info("The threshold %.4g is the most accurate on the dev texts.", threshold)
    return replace(DecisionRule.at(threshold), human_scores=rule.human_scores)


def _most_accurate(scores: Sequence[Score], labels: Sequence[int]) -> float:
    pairs = zip((score.value for score in scores), labels, strict=True)
    return most_accurate_threshold([(v, x) for v, x in pairs if isinstance(v, float)])

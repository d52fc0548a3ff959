"""Rebuild the ensembles that ship in the package. No evaluation file is read.

These are the steps of `train --system ensemble`, but the three systems share networks and data.
It takes about five hours on two cores. The models' passes are cached under --work, in about 10 GB,
so a killed run continues.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

import click
import corpora
import numpy as np
import torch
from mixed_texts import NOT_IN_PARTS, is_by_base_model, mixed_rows
from sample_machine_text import sample_machine_text
from swap_words import swap_words

import semeval_mgt
from semeval_mgt.cli.main import as_command
from semeval_mgt.compute.runtime import Runtime, configure_own_process
from semeval_mgt.files.output import write_jsonl
from semeval_mgt.lm.cache import caching
from semeval_mgt.systems.calibration import fitted_rule
from semeval_mgt.systems.detector import Fit
from semeval_mgt.systems.ensemble import training
from semeval_mgt.systems.ensemble.detector import Ensemble
from semeval_mgt.systems.ensemble.reader import WindowReader
from semeval_mgt.systems.ensemble.training import Piece
from semeval_mgt.systems.groups import OPENINGS, OTHER, WORDS_FOR_PASSAGES, Key
from semeval_mgt.systems.loading import SHIPPED
from semeval_mgt.systems.registry import new_detector
from semeval_mgt.systems.rule import DecisionRule
from semeval_mgt.systems.storage import save_system
from semeval_mgt.systems.system import System, text_hashes
from semeval_mgt.task.language import ENGLISH
from semeval_mgt.task.subtasks import A_MONO, A_MULTI, C, Subtask
from semeval_mgt.training.examples import Examples
from semeval_mgt.workflows.train import assemble
from semeval_mgt.workflows.training_data import TrainingData, read_training_data

TARGET = SHIPPED / "ensemble"
# English has A-mono's. The Arabic humans wrote old books, which score far below modern prose, so
# Arabic takes the thresholds of all languages together.
WITHOUT_OWN_THRESHOLDS = {ENGLISH, "ar"}


def _new_ensemble(subtask: Subtask) -> Ensemble:
    return cast(Ensemble, new_detector("ensemble", subtask, {}, Runtime()))


def _pieces(detector: Ensemble, route: str, rows: Examples) -> tuple[list[Piece], list[float]]:
    """The networks for other languages learn from English too."""
    found = enumerate(training.routes_and_crops(rows.texts))
    crops = {row: crop for row, (own, crop) in found if crop and own in (route, ENGLISH)}
    return training.read_pieces(detector.reader(route), rows.take(crops), list(crops.values()))


def _fit(
    detector: Ensemble, route: str, data: TrainingData, parts_of_mixed: Sequence[Piece] = ()
) -> System:
    pieces, perplexities = _pieces(detector, route, data.train)
    rng = np.random.default_rng(0)
    reader, epochs = detector.reader(route), detector.settings.epochs
    head = training.fit_head(reader, [*pieces, *parts_of_mixed], 2, epochs, rng)
    training.add_tagger(head, pieces, (), rng)
    detector.heads = {route: head}
    rule, _ = fitted_rule(
        detector,
        data.dev.texts if data.dev else (),
        lambda scores: DecisionRule.conformal(
            scores if route == ENGLISH else pooled_long_bands(scores), detector.settings.max_fpr
        ),
    )
    return assemble("ensemble", detector, Fit(rule, perplexities), data)


def pooled_long_bands(human_scores: dict[str, list[float]]) -> dict[str, list[float]]:
    """Most of each long band is one corpus, and another genre could score higher or lower.

    So all long texts of a language share one threshold.
    """
    pooled: dict[str, list[float]] = defaultdict(list)
    for name, scores in human_scores.items():
        is_long = (key := Key.of(name)).band >= WORDS_FOR_PASSAGES
        if key.group not in WITHOUT_OWN_THRESHOLDS and not (is_long and key.part == OPENINGS):
            pooled[str(key._replace(band=min(key.band, WORDS_FOR_PASSAGES)))] += scores
    return pooled


@dataclass
class Build:
    data: Path
    work: Path

    def _read(
        self, name: str, subtask: Subtask, rows: list[corpora.Row], dev: Sequence[corpora.Row] = ()
    ) -> TrainingData:
        write_jsonl(file := self.work / f"{name}-training.jsonl", rows)
        calibration = self.work / f"{name}-calibration.jsonl" if dev else None
        if calibration:
            write_jsonl(calibration, dev)
        return read_training_data(file, calibration, subtask, "label", "")

    @cached_property
    def _mixed(self) -> tuple[TrainingData, WindowReader]:
        """The boundary tagger too is trained on the fast path's features."""
        return self._read("mixed", C, mixed_rows(self.data)), _new_ensemble(A_MONO).reader(ENGLISH)

    def english(self) -> System:
        """The parts of mixed texts show the networks machine text that follows a human's."""
        made, (mixed, reader) = self.work / "sampled", self._mixed
        sample_machine_text([self.data / "pool/asap.jsonl", self.data / "wide/train.jsonl"], made)
        swap_words(corpora.rows_to_swap(self.data), made)
        rows, calibration = corpora.english(self.data, made)
        data = self._read("english", A_MONO, list(map(corpora.with_genre, rows)), calibration)
        clear = [n for n, corpus in enumerate(mixed.train.corpora) if corpus not in NOT_IN_PARTS]
        _, parts = training.read_mixed(reader, mixed.train.take(clear))
        system = _fit(_new_ensemble(A_MONO), ENGLISH, data, parts)
        system.fitted_on += mixed.files
        system.seen["training"] = np.append(system.seen["training"], text_hashes(mixed.train.texts))
        return system

    def multilingual(self) -> System:
        """English is judged by A-mono's head, with A-mono's thresholds."""
        others, calibration = corpora.other_languages(self.data)
        rows = others + corpora.english_for_other_languages(self.data)
        detector = _new_ensemble(A_MULTI)
        system = _fit(detector, OTHER, self._read("other-languages", A_MULTI, rows, calibration))
        english = _built_english()
        detector.heads |= cast(Ensemble, english.detector).heads
        scores = {**system.rule.human_scores, **english.rule.human_scores}
        assert system.profile and english.profile
        return replace(
            system,
            profile=replace(system.profile, perplexity=english.profile.perplexity),
            rule=DecisionRule.conformal(scores, detector.settings.max_fpr),
            fitted_on=english.fitted_on + system.fitted_on,
            seen={role: np.append(seen, english.seen[role]) for role, seen in system.seen.items()},
        )

    def boundary(self) -> System:
        """A-mono's first network, which has seen far more text, under a tagger for one boundary.

        A tagger that must find base models' text suspects humans too, and answers early.
        """
        english, detector, (data, reader) = _built_english(), _new_ensemble(C), self._mixed
        authors = enumerate(zip(data.train.corpora, data.train.generators, strict=True))
        rows = data.train.take([n for n, author in authors if not is_by_base_model(*author)])
        texts, pieces = training.read_mixed(reader, rows)
        head = cast(Ensemble, english.detector).heads[ENGLISH].with_first_network()
        training.add_tagger(head, pieces, texts, np.random.default_rng(0))
        detector.heads = {ENGLISH: head}
        files = [file for file in english.fitted_on if file.role == "training"]
        seen = {"training": english.seen["training"]}
        return System("ensemble", detector, DecisionRule.at(0.5), None, files, seen)


def _built_english() -> System:
    return semeval_mgt.load_system(TARGET / A_MONO.name)


BUILDS = {"A-mono": Build.english, "A-multi": Build.multilingual, "C": Build.boundary}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--work", type=Path, default="models", show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(BUILDS)), help="A-mono comes first.")
def main(data: Path, work: Path, only: tuple[str, ...]) -> None:
    """DATA is the folder that holds task/, wide/, pool/, languages/ and mixed/."""
    configure_own_process()
    os.environ |= {"SEMEVAL_MGT_CACHE": str(work / "cache"), "SEMEVAL_MGT_CACHE_GB": "40"}
    build = Build(data, work)
    with as_command(), caching():
        for subtask in only or BUILDS:
            torch.manual_seed(0)
            save_system(BUILDS[subtask](build), TARGET / subtask)


if __name__ == "__main__":
    main()

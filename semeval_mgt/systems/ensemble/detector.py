"""The ensemble: English goes to the language model's head, other languages to the encoders'."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.files.stored import file_hash
from semeval_mgt.lm.cache import Cache, caching
from semeval_mgt.lm.int8_llama import allows_int8
from semeval_mgt.lm.readers import STATISTICS_VERSION
from semeval_mgt.systems.detector import Detector, Fit, Job, Score, Status
from semeval_mgt.systems.ensemble.crops import TRAINED_EDITS
from semeval_mgt.systems.ensemble.documents import FEWEST_WORDS, Document, prepare
from semeval_mgt.systems.ensemble.head import Head
from semeval_mgt.systems.ensemble.judging import boundary_score, class_score, notes_on
from semeval_mgt.systems.ensemble.reader import (
    CausalWindowReader,
    EncoderWindowReader,
    WindowReader,
)
from semeval_mgt.systems.ensemble.readings import read_documents
from semeval_mgt.systems.groups import OTHER
from semeval_mgt.systems.options import EnsembleOptions
from semeval_mgt.task.language import ENGLISH
from semeval_mgt.task.subtasks import A_MULTI, C, Subtask
from semeval_mgt.text.prose import prose_of


class Ensemble(Detector):
    subtasks = ("A-mono", "A-multi", "B", "C")
    Options = EnsembleOptions
    version = 5
    gives_probabilities = True
    scores_untrained = False
    model_options = ("lm", "multilingual_model")
    trained_edits = TRAINED_EDITS

    def __init__(self, subtask: Subtask, options: Mapping[str, Any], runtime: Runtime) -> None:
        self.finds_boundary = subtask.name == C.name
        # Rounding can move any boundary by a word, so no text is far enough from changing.
        if self.finds_boundary and runtime.precision == "auto":
            runtime = replace(runtime, precision="fp32")
        super().__init__(subtask, options, runtime)
        self.heads: dict[str, Head] = {}
        self._readers: dict[str, WindowReader] = {}
        self._weights: list[str] = []

    @classmethod
    def at_version(cls, version: int) -> type[Detector]:
        if version != 1:
            return super().at_version(version)
        from semeval_mgt.systems.ensemble_v1.detector import FirstEnsemble

        return FirstEnsemble

    @classmethod
    def default_options(cls, subtask: Subtask) -> dict[str, Any]:
        unused = set() if subtask.kind.has_threshold else {"max_fpr", "threshold_by"}
        unused |= set() if subtask.name == A_MULTI.name else {"multilingual_model"}
        return {name: value for name, value in asdict(cls.Options()).items() if name not in unused}

    @property
    def uses_dev(self) -> bool:
        return self.subtask.kind.has_threshold

    @property
    def arithmetic(self) -> str:
        return "int8 and " * allows_int8(self.runtime) + super().arithmetic

    def reader(self, route: str) -> WindowReader:
        if route not in self._readers:
            self._readers[route] = (
                CausalWindowReader(self.settings.lm[0], self.runtime)
                if route == ENGLISH
                else EncoderWindowReader(self.settings.multilingual_model, self.runtime)
            )
        return self._readers[route]

    def score(self, texts: Sequence[str]) -> list[Score]:
        """A saved system's scores are cached, being a hundredth the size of their features."""
        if not (self._weights and self.runtime.cache):
            return self._fresh_scores(texts)
        cache, versions = Cache(), [self.version, STATISTICS_VERSION]
        signature = repr([versions, self._weights, self.options, self.arithmetic])
        keys = [
            hashlib.sha256((signature + text).encode("utf-8", "surrogatepass")).digest()
            for text in texts
        ]
        stored = cache.get(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in stored}
        if missing:
            with caching(allowed=False):
                scores = self._fresh_scores(list(missing.values()))
            cache.put(fresh := dict(zip(missing, map(msgspec.msgpack.encode, scores), strict=True)))
            stored |= fresh
        return [msgspec.msgpack.decode(stored[key], type=Score) for key in keys]

    def _fresh_scores(self, texts: Sequence[str]) -> list[Score]:
        documents = [prepare(text, self.heads, whole=self.finds_boundary) for text in texts]
        scores = {}
        for route, head in self.heads.items():
            rows = [n for n, d in enumerate(documents) if d.route == route and d.is_long_enough]
            if not rows:
                continue
            chosen, reader = [documents[row] for row in rows], self.reader(route)
            readings = read_documents(reader, chosen, head.describe)
            for row, document, reading in zip(rows, chosen, readings, strict=True):
                score = (
                    boundary_score(document, reading, head)
                    if self.finds_boundary
                    else class_score(document, reading, head, self.subtask.kind)
                )
                scores[row] = score._replace(error=score.error * reader.rounding)
        return [scores.get(row) or _unjudged(document) for row, document in enumerate(documents)]

    def fit(self, job: Job) -> Fit:
        from semeval_mgt.systems.ensemble.training import fit_ensemble

        return fit_ensemble(self, job)

    def exact_copy(self, folder: Path | None) -> Self:
        exact = super().exact_copy(None)
        exact.heads, exact._weights = self.heads, self._weights
        return exact

    def save(self, folder: Path) -> None:
        for route, head in self.heads.items():
            head.save(folder / route)

    def load(self, folder: Path) -> None:
        routes = [route for route in (ENGLISH, OTHER) if (folder / f"{route}.json").exists()]
        self.heads = {route: Head.load(folder / route) for route in routes}
        self._weights = [file_hash(folder / f"{route}.safetensors") for route in routes]


def _unjudged(document: Document) -> Score:
    status = Status.TOO_SHORT
    if document.is_long_enough:
        status = Status.UNSUPPORTED_LANGUAGE
    elif not document.prose.loops and prose_of(document.text[:9999], whole=True).words >= (
        2 * FEWEST_WORDS
    ):
        status = Status.NOT_PROSE
    return Score(None, status, notes=notes_on(document))

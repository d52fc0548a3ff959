"""Scores that need no training, each a reduction of a text's token statistics."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.errors import MgtError
from semeval_mgt.lm.arrays import Arrays
from semeval_mgt.lm.hub import SMOLLM_PAIR
from semeval_mgt.lm.perplexity import perplexity_of
from semeval_mgt.lm.shared_pass import SharedPass
from semeval_mgt.systems.detector import TOO_SHORT, Detector, Score, read_status
from semeval_mgt.systems.options import LanguageModelOptions
from semeval_mgt.task.language import ENGLISH
from semeval_mgt.task.subtasks import A_MONO, Subtask

FEWEST_TOKENS = 32
# Every system asks for all of these, so that one pass and one cache entry serve them all.
OF_ONE_MODEL = ("log_prob", "entropy", "variance", "rank")
OF_A_PAIR = ("log_prob", "cross_entropy", "cross_variance", "final_cross_entropy")
# Keeps a score finite for a text that the model finds wholly predictable.
TINY = 1e-9


class ZeroShot(Detector):
    Options = LanguageModelOptions
    model_options = ("lm",)
    depends_on_language = True
    # On training data the base model separates the classes far better than its tuned sibling.
    default_lms: ClassVar[Sequence[str]] = SMOLLM_PAIR[:1]
    lm_counts: ClassVar[tuple[int, ...]] = (1,)
    # How far bf16 moves one token's score, at seven deviations or more. It averages out over many.
    rounding_error: ClassVar[float] = 0.45

    def __init__(self, subtask: Subtask, options: Mapping[str, Any], runtime: Runtime) -> None:
        super().__init__(subtask, options, runtime)
        self.languages = [ENGLISH] if subtask.name == A_MONO.name else []
        lms, most = self.settings.lm, max(self.lm_counts)
        if len(lms) not in self.lm_counts:
            counts = " or ".join(map(str, self.lm_counts))
            example = " ".join(f"--lm {name}" for name in SMOLLM_PAIR[:most])
            raise MgtError(f"This system takes {counts} of --lm, as in: {example}")
        statistics = OF_ONE_MODEL if len(lms) == 1 else OF_A_PAIR
        window = self.settings.lm_max_length
        self.shared_pass = SharedPass.join(self, lms, runtime, window, statistics)

    @classmethod
    def default_options(cls, subtask: Subtask) -> dict[str, Any]:
        return {"lm": list(cls.default_lms), "lm_max_length": 512}

    def default_rule(self) -> None:
        return None

    @abstractmethod
    def reduce(self, read: Arrays) -> float: ...

    def score(self, texts: Sequence[str]) -> list[Score]:
        reads = self.shared_pass.read(texts)
        return [self._score(r) if len(r["ids"]) >= FEWEST_TOKENS else TOO_SHORT for r in reads]

    def _score(self, read: Arrays) -> Score:
        is_exact = self.shared_pass.reader.runtime.precision == "fp32"
        error = 0.0 if is_exact else self.error_over(len(read["ids"]))
        status = read_status(read["truncated"][0])
        return Score(float(self.reduce(read)), status, perplexity_of(read), error)

    def error_over(self, tokens: int) -> float:
        return self.rounding_error / math.sqrt(tokens)


def _mean(values: np.ndarray) -> float:
    return float(values.mean(dtype=float))


class LogLikelihood(ZeroShot):
    """The mean log-probability of the text's tokens (Solaiman et al., 2019)."""

    def reduce(self, read: Arrays) -> float:
        return _mean(read["log_prob"])


class LogRank(ZeroShot):
    """Minus the mean logarithm of each token's rank, counted from 1 (Mitchell et al., 2023)."""

    threshold_sign = -1

    def reduce(self, read: Arrays) -> float:
        return -_mean(np.log(read["rank"]))


class Entropy(ZeroShot):
    """Minus the mean entropy of the model's predictions (Gehrmann et al., 2019)."""

    threshold_sign = -1

    def reduce(self, read: Arrays) -> float:
        return -_mean(read["entropy"])


class Lrr(ZeroShot):
    """The negative log-likelihood over the log-rank (Su et al., 2023)."""

    def reduce(self, read: Arrays) -> float:
        return -_mean(read["log_prob"]) / (_mean(np.log(read["rank"])) + TINY)


class FastDetectGpt(ZeroShot):
    """How many standard deviations likelier the text is than samples would be (Bao et al., 2024).

    Of two models, the first gives the samples and the second scores them and the text.
    """

    lm_counts = (1, 2)
    rounding_error = 0.25

    def error_over(self, tokens: int) -> float:
        """The score is already divided by the root of the length."""
        return self.rounding_error

    def reduce(self, read: Arrays) -> float:
        prefix = "" if "entropy" in read else "cross_"
        surplus = read["log_prob"][:, -1] + read[f"{prefix}entropy"][:, 0]
        variance = read[f"{prefix}variance"][:, 0].sum(dtype=float)
        return float(surplus.sum(dtype=float) / math.sqrt(variance + TINY))


class Binoculars(ZeroShot):
    """Minus the second model's log-perplexity over its cross-entropy under the first.

    As in Hans et al. (2024), the cross-entropy includes the prediction after the last token.
    """

    version = 2
    threshold_sign = -1
    default_lms = SMOLLM_PAIR
    lm_counts = (2,)
    rounding_error = 0.15

    @classmethod
    def at_version(cls, version: int) -> type[Detector]:
        return BinocularsV1 if version == 1 else super().at_version(version)

    def reduce(self, read: Arrays) -> float:
        cross_entropy = np.append(read["cross_entropy"][:, 0], read["final_cross_entropy"][0])
        return _mean(read["log_prob"][:, -1]) / _mean(cross_entropy)


class BinocularsV1(Binoculars):
    """Leaves out that last prediction, as the thresholds saved with version 1 assume."""

    version = 1

    def reduce(self, read: Arrays) -> float:
        return _mean(read["log_prob"][:, -1]) / _mean(read["cross_entropy"][:, 0])

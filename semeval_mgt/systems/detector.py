"""What a detector is. Subclass `Detector` and name it with `--system module:Class`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from semeval_mgt.analysis.shift import SHORTEST_FOR_LANGUAGE
from semeval_mgt.compute.runtime import Runtime, require_main_environment
from semeval_mgt.compute.spread import map_spread
from semeval_mgt.errors import MgtError
from semeval_mgt.files.paths import as_list
from semeval_mgt.systems.rule import DecisionRule, most_accurate_threshold
from semeval_mgt.task.language import ENGLISH, language_of
from semeval_mgt.task.subtasks import Subtask
from semeval_mgt.training.examples import Examples
from semeval_mgt.training.options import Option, describe_options


class Status(StrEnum):
    JUDGED = "judged"
    TOO_SHORT = "too short"
    PARTLY_READ = "partly read"
    UNSUPPORTED_LANGUAGE = "unsupported language"
    NOT_PROSE = "not prose"
    NOT_READ = "not read"


class Stretch(NamedTuple):
    """Characters `start` to `end` of a text, and the evidence that a machine wrote them."""

    start: int
    end: int
    log_odds: float


class Score(NamedTuple):
    """`value` is higher for machine, one per class for B, the word index for C, or None.

    A score within `error` of the threshold is recomputed in fp32. `group` and `length`, in words,
    pick a threshold. `stretches` cover the prose that was read, and say which parts of a flagged
    text to mark. `passages` may be marked in any other text. `notes` are for the user.
    """

    value: float | list[float] | None
    status: Status = Status.JUDGED
    perplexity: float | None = None
    error: float = 0.0
    group: str = ""
    length: int = 0
    stretches: Sequence[Stretch] = ()
    notes: tuple[str, ...] = ()
    passages: Sequence[Stretch] = ()


TOO_SHORT = Score(None, Status.TOO_SHORT)


def read_status(truncated: bool) -> Status:
    return Status.PARTLY_READ if truncated else Status.JUDGED


@dataclass(frozen=True)
class Job:
    """What `fit` is given. Files in `folder` outlive a killed run, for `--resume`."""

    train: Examples
    dev: Examples | None
    folder: Path
    on_epoch: Callable[[dict[str, float]], None] = lambda _figures: None


@dataclass(frozen=True)
class Fit:
    """What `fit` may return. The training texts' `perplexities` serve the shift warning."""

    rule: DecisionRule = field(default_factory=lambda: DecisionRule.at(0.5))
    perplexities: Sequence[float] = ()
    report: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class NoOptions:
    pass


class Detector(ABC):
    """Only `score` is required. Keep `__init__` cheap: load models when they are first used."""

    subtasks: ClassVar[tuple[str, ...]] = ("A-mono", "A-multi")
    # A dataclass of the options, each with a type and a default.
    Options: ClassVar[Any] = NoOptions
    # Of features and text preparation. Raise it when a saved system would score otherwise.
    version: ClassVar[int] = 1
    gives_probabilities: ClassVar[bool] = False
    # -1 where `--threshold` is in units, such as perplexity, in which low means machine.
    threshold_sign: ClassVar[int] = 1
    # False where scores mean nothing until `fit` has run.
    scores_untrained: ClassVar[bool] = True
    # True where scores differ so much by language that a threshold serves only those it has met.
    depends_on_language: ClassVar[bool] = False
    # Those languages, which loading sets. Empty means any.
    languages: Sequence[str] = ()
    # The name to save it under, where its systems go by other names.
    saved_as: ClassVar[str | None] = None
    # Options that name models: each is downloaded and pinned to a revision.
    model_options: ClassVar[tuple[str, ...]] = ()

    def __init__(self, subtask: Subtask, options: Mapping[str, Any], runtime: Runtime) -> None:
        self.subtask, self.options, self.runtime = subtask, dict(options), runtime

    @classmethod
    def default_options(cls, subtask: Subtask) -> dict[str, Any]:
        """The options that this detector takes, with their defaults, as JSON values."""
        return asdict(cls.Options())

    @classmethod
    def describe_options(cls, subtask: Subtask) -> dict[str, Option]:
        return describe_options(cls.Options, cls.default_options(subtask))

    @cached_property
    def settings(self) -> Any:
        """`options` as an instance of `Options`."""
        names = {each.name for each in fields(self.Options)}
        return self.Options(**{k: value for k, value in self.options.items() if k in names})

    @classmethod
    def at_version(cls, version: int) -> type["Detector"]:
        """The class that scores for a system which was saved with this `version`."""
        if version == cls.version:
            return cls
        fix = "Upgrade the detector" if version > cls.version else "Train or calibrate it again"
        raise MgtError(
            f"it was saved by version {version} of {cls.__name__}, and version {cls.version} "
            f"would give other scores. {fix}."
        )

    @property
    def arithmetic(self) -> str:
        """The number formats that it computes in on this machine, for a run's record."""
        return self.runtime.resolved().precision

    @property
    def uses_dev(self) -> bool:
        """Whether `fit` reads `job.dev`, so that scores on those texts are not held out."""
        return type(self).fit is not Detector.fit

    def hold_out(self, train: Examples) -> tuple[Examples, Examples] | None:
        """Split `train` into train and dev, if `fit` cannot do without a dev file."""
        return None

    @classmethod
    def check_environment(cls) -> None:
        """Raise MgtError if the installed libraries cannot run this detector."""
        require_main_environment()

    @abstractmethod
    def score(self, texts: Sequence[str]) -> Sequence[Score | float | list[float] | None]:
        """One score per text. Blank texts never reach it."""

    def fit(self, job: Job) -> Fit | None:
        """Learn from labelled texts. By default, only the most accurate threshold."""
        if not self.subtask.kind.has_threshold:
            return None
        scores = map_spread(self.checked_scores, job.train.texts, len(job.train), "Scoring")
        pairs = zip(scores, job.train.labels, strict=True)
        judged = [(score.value, label) for score, label in pairs if isinstance(score.value, float)]
        threshold = most_accurate_threshold(judged)
        perplexities = [score.perplexity for score in scores if score.perplexity]
        return Fit(
            DecisionRule.at(threshold), perplexities, {"threshold": threshold * self.threshold_sign}
        )

    def default_rule(self) -> DecisionRule | None:
        """The rule to use without training, if there is one."""
        return DecisionRule.at(0.5)

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write what `fit` learned into `folder`."""

    def load(self, folder: Path) -> None:  # noqa: B027
        """Read back what `save` wrote."""

    def exact_copy(self, folder: Path | None) -> Self:
        """The same detector in fp32. `folder` is where it was loaded from, if anywhere."""
        exact = type(self)(self.subtask, self.options, replace(self.runtime, precision="fp32"))
        exact.languages = self.languages
        if folder:
            exact.load(folder)
        return exact

    def required_models(self) -> list[str]:
        """The pretrained models that scoring reads."""
        return self.models_in(self.options)

    @classmethod
    def models_in(cls, options: Mapping[str, Any]) -> list[str]:
        values = (options[name] for name in cls.model_options if options.get(name))
        return [model for value in values for model in as_list(value)]

    def checked_scores(self, texts: Sequence[str]) -> list[Score]:
        """`score`, with blank and foreign texts set aside and every result made a valid Score."""
        refusals = list(map(self._refusal, texts))
        filled = [text for text, refusal in zip(texts, refusals, strict=True) if not refusal]
        results = list(self.score(filled)) if filled else []
        if len(results) != len(filled):
            raise MgtError(
                f"{type(self).__name__} gave {len(results)} scores for {len(filled)} texts."
            )
        remaining = iter(results)
        return [refusal or self._checked(next(remaining)) for refusal in refusals]

    def _refusal(self, text: str) -> Score | None:
        if not text.strip():
            return TOO_SHORT
        # The language of a few words is a guess, and their script is better evidence.
        few_plain_words = len(text) < SHORTEST_FOR_LANGUAGE and text.isascii()
        if not self.languages or (few_plain_words and ENGLISH in self.languages):
            return None
        known = language_of(text) in self.languages
        return None if known else Score(None, Status.UNSUPPORTED_LANGUAGE)

    def _checked(self, result: Any) -> Score:
        score = (
            result if isinstance(result, Score) else TOO_SHORT if result is None else Score(result)
        )
        if score.value is None:
            return score
        try:
            return score._replace(value=self.subtask.kind.checked_score(score.value))
        except ValueError as wanted:
            name = type(self).__name__
            raise MgtError(f"{name} gave the score {score.value!r}, not {wanted}.") from None

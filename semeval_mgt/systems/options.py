"""The built-in systems' options. `train --help` lists them, so nothing here may need torch."""

from dataclasses import dataclass
from typing import Literal

from semeval_mgt.errors import MgtError
from semeval_mgt.lm.hub import DEFAULT_LM, DEFAULT_WINDOW, SMOLLM_PAIR
from semeval_mgt.training.options import option
from semeval_mgt.training.recipes import SHORTEST_MAX_LENGTH, Recipe


@dataclass(frozen=True)
class LanguageModelOptions:
    lm: list[str] = option([DEFAULT_LM], "A causal language model; repeatable.")
    lm_max_length: int = option(DEFAULT_WINDOW, "Tokens that the language models read.")


@dataclass(frozen=True)
class FusionOptions(LanguageModelOptions, Recipe):
    mlp_learning_rate: float = option(1e-3, "The rate of the MLP and of the layer after it.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.mlp_learning_rate < 1:
            raise MgtError("--mlp-learning-rate must lie between 0 and 1.")


@dataclass(frozen=True)
class ClassifierOptions:
    model: str = option("", "The classifier: a hub name or a folder.")
    machine_label: list[str] = option([], "A classifier's class that means machine; repeatable.")
    max_length: int = option(512, "Tokens that the encoder reads.")

    def __post_init__(self) -> None:
        if self.max_length < SHORTEST_MAX_LENGTH:
            raise MgtError(f"--max-length must be at least {SHORTEST_MAX_LENGTH}.")


@dataclass(frozen=True)
class EnsembleOptions:
    lm: list[str] = option([SMOLLM_PAIR[1]], "A causal language model; repeatable.")
    multilingual_model: list[str] = option(
        ["FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"],
        "An encoder for text that is not English; repeatable.",
    )
    epochs: int = option(10, "Most passes over the data.")
    seed: int = option(0, "Seeds the split, the order, the weights and dropout.")
    max_fpr: float = option(0.015, "The share of human texts that it may flag or mark.")
    threshold_by: Literal["max-fpr", "accuracy"] = option(
        "max-fpr", "accuracy: one threshold, the most accurate on --dev."
    )

    def __post_init__(self) -> None:
        if len(self.lm) != 1:
            raise MgtError("The ensemble takes one --lm.")
        if not self.multilingual_model:
            raise MgtError("The ensemble needs a --multilingual-model.")
        if self.epochs < 1 or self.seed < 0 or not 0 < self.max_fpr < 1:
            raise MgtError(
                "--epochs must be 1 or more, --seed 0 or more, and --max-fpr between 0 and 1."
            )


BUILT_IN_OPTIONS = (FusionOptions, EnsembleOptions)

"""Hyperparameters: the paper's, the organisers', and the ranges that the paper searched."""

from dataclasses import dataclass, replace

from semeval_mgt.errors import MgtError


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's system one. `batch_size` counts rows over all processes."""

    model: str = "FacebookAI/xlm-roberta-large"
    epochs: int = 10
    learning_rate: float = 1.19e-5
    weight_decay: float = 6.18e-3
    adam_epsilon: float = 1.98e-7
    batch_size: int = 8
    gradient_accumulation: int = 1
    max_length: int = 512
    patience: int = 3
    select_by: str = "macro-f1"
    dev_share: float = 0.1
    seed: int = 44

    def __post_init__(self) -> None:
        lowest = {"epochs": 1, "batch_size": 1, "gradient_accumulation": 1, "patience": 1}
        for name, bound in (lowest | {"max_length": 8, "seed": 0, "weight_decay": 0}).items():
            if not getattr(self, name) >= bound:
                raise MgtError(f"--{name.replace('_', '-')} must be at least {bound}.")
        for name in ("learning_rate", "adam_epsilon", "dev_share"):
            if not 0 < getattr(self, name) < 1:
                raise MgtError(f"--{name.replace('_', '-')} must lie between 0 and 1.")
        if self.select_by not in ("macro-f1", "loss"):
            raise MgtError("--select-by must be macro-f1 or loss.")


FINETUNE = Recipe()
FUSION_MONO = Recipe(learning_rate=6.89e-6, weight_decay=4.99e-2, adam_epsilon=1.13e-10)
FUSION_MULTI = Recipe(epochs=1, learning_rate=1.28e-5, weight_decay=8.67e-12, adam_epsilon=2.67e-7)
BASELINE_MONO = Recipe(
    model="FacebookAI/roberta-base",
    epochs=3,
    learning_rate=2e-5,
    weight_decay=0.01,
    adam_epsilon=1e-8,
    batch_size=16,
    select_by="loss",
    dev_share=0.2,
    seed=0,
)
BASELINE_MULTI = replace(BASELINE_MONO, model="FacebookAI/xlm-roberta-base")

SEARCH_RANGES: dict[str, tuple[float, float]] = {
    "epochs": (8, 16),
    "learning_rate": (5e-6, 5e-5),
    "weight_decay": (1e-12, 1e-1),
    "adam_epsilon": (1e-10, 1e-6),
}

"""Perplexities as numeric features: logarithms, scaled as on the training rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SCALER_FILE = "scaler.json"


@dataclass(frozen=True)
class LogScaler:
    """Input is (text, model), with NaN for a text too short to have a perplexity."""

    mean: Sequence[float]
    deviation: Sequence[float]

    @classmethod
    def fit(cls, perplexities: np.ndarray) -> "LogScaler":
        logs = np.ma.masked_invalid(np.log(perplexities))
        deviation = logs.std(0).filled(0)
        return cls(
            logs.mean(0).filled(0).tolist(), np.where(deviation > 1e-9, deviation, 1).tolist()
        )

    def __call__(self, perplexities: np.ndarray) -> np.ndarray:
        return np.asarray(np.nan_to_num((np.log(perplexities) - self.mean) / self.deviation))

    def save(self, folder: Path) -> None:
        (folder / SCALER_FILE).write_text(json.dumps(vars(self)))

    @classmethod
    def load(cls, folder: Path) -> "LogScaler":
        return cls(**json.loads((folder / SCALER_FILE).read_bytes()))

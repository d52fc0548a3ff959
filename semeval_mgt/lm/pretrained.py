"""Loading pretrained weights the same way everywhere."""

import os
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from semeval_mgt.errors import MgtError, first_line


def quiet_transformers() -> None:
    """Its load reports and bars would bury our own notes. TRANSFORMERS_VERBOSITY restores them."""
    if "TRANSFORMERS_VERBOSITY" not in os.environ:
        library_logging: Any = transformers.logging
        library_logging.set_verbosity_error()
        library_logging.disable_progress_bar()


def load_pretrained(loader: Any, folder: Path, **options: Any) -> Any:
    """In fp32 whatever the checkpoint holds, and never with code from the model's repository."""
    quiet_transformers()
    try:
        return loader.from_pretrained(
            folder, dtype=torch.float32, trust_remote_code=False, **options
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise MgtError(f"Cannot load the model in {folder}: {first_line(error)}") from error

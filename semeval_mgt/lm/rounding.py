"""Getting weights and states into int8."""

import torch
from torch import Tensor


def random_rotation(size: int) -> Tensor:
    """The same each time. It spreads a few huge values, which would take up int8's whole range."""
    noise = torch.randn(size, size, generator=torch.Generator().manual_seed(0))
    rotation: Tensor = torch.linalg.qr(noise).Q
    return rotation


def in_int8(rows: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    """Whole numbers, and each row's scale."""
    rows = rows.float()
    scale = rows.abs().amax(-1).clamp_min_(1e-12) / largest
    return (rows / scale[..., None]).round_().to(torch.int8), scale

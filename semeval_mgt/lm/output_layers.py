"""A model's output layer, in tiles of the vocabulary, so that full logits never exist."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import torch
from torch import Tensor, nn

from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.lm.layers import LONG_TOKENS, TunedLinear
from semeval_mgt.lm.rounding import in_int8, random_rotation

CPU_TILE = 256
GPU_TILE = 8192
# Only two are used, but a GPU's fast kernels need a width that is a multiple of 8.
EXTRA_COLUMNS = 8
# The commonest tokens hold most of the probability, so their errors would not average out.
FREQUENT_TOKENS, FREQUENT_TOKENS_IF_SHORT = 2048, 6144
INT8_TILE = 512


class Logits(NamedTuple):
    """Logits of (batch, position), each position shifted so that its actual token is near 0."""

    actual: Tensor
    tiles: Iterable[Tensor]
    # (batch, position, k): the logit of the text's k-th token.
    of_own_tokens: Tensor | None
    # What the tiles' exponentials sum to beyond the true total.
    excess: Tensor | float = 0.0


def _tile_size(device: str) -> int:
    return CPU_TILE if device == "cpu" else GPU_TILE


class TiledHead:
    """A model's output layer, cut into tiles that stay in the core's cache. It copies nothing."""

    def __init__(self, head: nn.Linear, runtime: Runtime) -> None:
        self.weight = head.weight.detach().to(runtime.device, torch.float32)
        no_bias = self.weight.new_zeros(len(self.weight))
        self.bias = no_bias if head.bias is None else head.bias.detach().to(self.weight)
        size = _tile_size(runtime.device)
        self.tiles = self._cut(
            zip(self.weight.split(size), self.bias.split(size), strict=True), runtime
        )

    def _cut(self, parts: Iterable[tuple[Tensor, Tensor]], runtime: Runtime) -> list[TunedLinear]:
        return [TunedLinear(weight, bias, runtime) for weight, bias in parts]

    def __call__(self, hidden: Tensor, ids: Tensor, with_own_tokens: bool) -> Logits:
        rows, bias = self.weight[ids], self.bias[ids]
        shift = ((hidden * rows.roll(-1, 1)).sum(-1) + bias.roll(-1, 1))[..., None]
        own = hidden @ rows.mT + bias[:, None] - shift if with_own_tokens else None
        tiles = (tile.forward(hidden).sub_(shift) for tile in self.tiles)
        return Logits(torch.zeros_like(bias), tiles, own)


class Bf16Head(TiledHead):
    """The same in bf16, arranged so that the logits that matter are small, and so precise."""

    def _cut(self, parts: Iterable[tuple[Tensor, Tensor]], runtime: Runtime) -> list[TunedLinear]:
        # Softmax ignores the mean row.
        self.mean_row = self.weight.mean(0)
        return [TunedLinear(self._rows(weight, bias), None, runtime) for weight, bias in parts]

    def _rows(self, weight: Tensor, bias: Tensor) -> Tensor:
        """Weights that end in two more columns: the bias, and a 1 that applies the shift."""
        rows = nn.functional.pad(weight - self.mean_row, (0, EXTRA_COLUMNS))
        rows[..., -2], rows[..., -1] = bias, 1
        return rows.bfloat16()

    def __call__(self, hidden: Tensor, ids: Tensor, with_own_tokens: bool) -> Logits:
        own_rows = self._rows(self.weight[ids], self.bias[ids])
        states = nn.functional.pad(hidden.bfloat16(), (0, EXTRA_COLUMNS), value=1.0)
        actual = (states[..., :-1].float() * own_rows.roll(-1, 1)[..., :-1].float()).sum(-1)
        # The shift goes inside the product, before its result is rounded.
        states[..., -1] = -actual
        own = (states @ own_rows.mT).float() if with_own_tokens else None
        tiles = (tile.forward(states).float() for tile in self.tiles)
        return Logits(actual + states[..., -1].float(), tiles, own)


class Int8TailHead(TiledHead):
    """Rare tokens in int8, which is four times as fast. The actual token keeps its exact logit.

    It serves log-probabilities alone, and a layer without a bias.
    """

    def _cut(self, parts: Iterable[tuple[Tensor, Tensor]], runtime: Runtime) -> list[TunedLinear]:
        exact = replace(runtime, precision="fp32")
        # Evening out the columns and rotating them leaves the products as they are.
        spread, rotation = self.weight[::16].std(0), random_rotation(self.weight.shape[1])
        self.turn_states = TunedLinear(rotation * spread, None, exact)
        turn_rows = TunedLinear(rotation / spread, None, runtime)
        rare = self.weight[FREQUENT_TOKENS:]
        self.mean_row = rare[::16].mean(0)
        self.rare = torch.empty(rare.shape, dtype=torch.int8)
        self.rare_scale = torch.empty(len(rare))
        for start in range(0, len(rare), INT8_TILE):
            tile = slice(start, start + INT8_TILE)
            self.rare[tile], self.rare_scale[tile] = in_int8(turn_rows(rare[tile] - self.mean_row))
        return super()._cut(parts, exact)

    def __call__(self, hidden: Tensor, ids: Tensor, with_own_tokens: bool) -> Logits:
        exact, actual = super().__call__(hidden, ids, with_own_tokens), ids.roll(-1, 1)
        frequent = FREQUENT_TOKENS if ids.shape[1] > LONG_TOKENS else FREQUENT_TOKENS_IF_SHORT
        shift = (hidden * (self.mean_row - self.weight[actual])).sum(-1)
        states, scale = in_int8(self.turn_states(hidden))
        row = (actual - FREQUENT_TOKENS).clamp_min(0)
        rough = (states.float() * self.rare[row]).sum(-1) * self.rare_scale[row] * scale + shift
        rare_tiles = self._rare_tiles(frequent, states, scale[..., None], shift[..., None])
        return exact._replace(
            tiles=chain(islice(exact.tiles, frequent // CPU_TILE), rare_tiles),
            excess=torch.where(actual >= frequent, rough.expm1(), 0.0),
        )

    def _rare_tiles(
        self, first: int, states: Tensor, scale: Tensor, shift: Tensor
    ) -> Iterator[Tensor]:
        tiles = zip(self.rare.split(INT8_TILE), self.rare_scale.split(INT8_TILE), strict=True)
        for rows, row_scale in islice(tiles, (first - FREQUENT_TOKENS) // INT8_TILE, None):
            products = torch._int_mm(states.flatten(0, 1), rows.T).unflatten(0, states.shape[:2])
            yield products.float().mul_(row_scale).mul_(scale).add_(shift)


def full_logits(logits: Tensor, ids: Tensor) -> Logits:
    """The same for a model that does more to its logits than one linear layer."""
    logits = logits.float()
    logits = logits - logits.gather(2, ids.roll(-1, 1)[..., None])
    own = logits.gather(2, ids[:, None].expand(-1, ids.shape[1], -1))
    return Logits(
        torch.zeros_like(logits[..., 0]), logits.split(_tile_size(ids.device.type), -1), own
    )

"""Next-token statistics from tiles of the vocabulary, so that full logits never exist."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from semeval_mgt.lm.layers import TunedLinear
from semeval_mgt.lm.runtime import Runtime

CPU_TILE = 256
GPU_TILE = 16_384
# exp() of a logit this far above the actual token's still sums within fp32.
LARGEST_LOGIT = 70.0


class Logits(NamedTuple):
    """Logits of (batch, position), each position shifted so that its actual token is near 0."""

    actual: Tensor
    tiles: Iterable[Tensor]
    # (batch, position, k): the logit of the text's k-th token.
    of_own_tokens: Tensor | None


class TiledHead:
    """A model's output layer, cut into tiles that stay in the core's cache. It copies nothing."""

    def __init__(self, head: nn.Linear, runtime: Runtime) -> None:
        self.weight = head.weight.detach().to(runtime.device, torch.float32)
        no_bias = self.weight.new_zeros(len(self.weight))
        self.bias = no_bias if head.bias is None else head.bias.detach().to(self.weight)
        size = CPU_TILE if runtime.device == "cpu" else GPU_TILE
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
        """Weights with two more columns: the bias, and a 1 that applies the position's shift."""
        rows = nn.functional.pad(weight - self.mean_row, (0, 2), value=1.0)
        rows[..., -2] = bias
        return rows.bfloat16()

    def __call__(self, hidden: Tensor, ids: Tensor, with_own_tokens: bool) -> Logits:
        own_rows = self._rows(self.weight[ids], self.bias[ids])
        states = nn.functional.pad(hidden.bfloat16(), (0, 2), value=1.0)
        actual = (states[..., :-1].float() * own_rows.roll(-1, 1)[..., :-1].float()).sum(-1)
        # The shift goes inside the product, before its result is rounded.
        states[..., -1] = -actual
        own = (states @ own_rows.mT).float() if with_own_tokens else None
        tiles = (tile.forward(states).float() for tile in self.tiles)
        return Logits(actual + states[..., -1].float(), tiles, own)


def full_logits(logits: Tensor, ids: Tensor) -> Logits:
    """The same for a model that does more to its logits than one linear layer."""
    logits = logits.float()
    logits = logits - logits.gather(2, ids.roll(-1, 1)[..., None])
    own = logits.gather(2, ids[:, None].expand(-1, ids.shape[1], -1))
    return Logits(torch.zeros_like(logits[..., 0]), logits.split(CPU_TILE, -1), own)


def token_statistics(
    models: Sequence[Logits], ids: Tensor, wanted: Collection[str]
) -> dict[str, Tensor]:
    """Each wanted statistic as (batch, position, model). Position t describes token t + 1."""
    sums = _sum_over_vocabulary(models, wanted)
    log_total = sums["total"].log()
    result = {"log_prob": torch.stack([model.actual for model in models], -1) - log_total}
    if "entropy" in wanted or "variance" in wanted:
        mean = sums["first"] / sums["total"]
        result["entropy"] = log_total - mean
        result["variance"] = (sums["second"] / sums["total"] - mean**2).clamp_min(0)
    if "top_log_prob" in wanted:
        result["top_log_prob"] = sums["top"] - log_total
    if "cross_entropy" in wanted:
        result["cross_entropy"] = log_total.roll(-1, -1) - sums["cross"] / sums["total"]
    if "repeat_mass" in wanted:
        same = ids[:, :, None] == ids[:, None, :]
        first_use = ~same.tril(-1).any(-1)
        in_context = first_use[:, None, :].expand_as(same).tril()
        own = torch.stack([m.of_own_tokens for m in models if m.of_own_tokens is not None], -1)
        masses = (own - log_total[:, :, None]).masked_fill(~in_context[..., None], -torch.inf)
        result["repeat_mass"] = masses.exp().sum(2).clamp_max(1)
    return {name: result[name] for name in wanted}


def _sum_over_vocabulary(models: Sequence[Logits], wanted: Collection[str]) -> dict[str, Tensor]:
    # Running sums, since a list of small results would fragment the heap between the tiles.
    shape = (len(models), *models[0].actual.shape)
    names = ("total", "first", "second", "cross", "top")
    sums = {name: models[0].actual.new_zeros(shape) for name in names}
    sums["top"].fill_(-torch.inf)
    for tiles in zip(*(model.tiles for model in models), strict=True):
        for index, logits in enumerate(tiles):
            logits.clamp_max_(LARGEST_LOGIT)
            odds = logits.exp_() if set(wanted) == {"log_prob"} else logits.exp()
            sums["total"][index] += odds.sum(-1)
            if "top_log_prob" in wanted:
                sums["top"][index].clamp_min_(logits.amax(-1))
            if "cross_entropy" in wanted:
                sums["cross"][index] += (odds * tiles[(index + 1) % len(tiles)]).sum(-1)
            if "entropy" in wanted or "variance" in wanted:
                sums["first"][index] += odds.mul_(logits).sum(-1)
                sums["second"][index] += odds.mul_(logits).sum(-1)
    return {name: values.movedim(0, -1) for name, values in sums.items()}

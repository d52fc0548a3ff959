"""Next-token statistics, summed over tiles of the vocabulary."""

import math
from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from semeval_mgt.lm.output_layers import Logits

# exp() of a logit this far above the actual token's still sums within fp32.
LARGEST_LOGIT = 70.0
BIT = math.log(2)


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
        # In bits, because torch's exp2 is four times as fast as its exp on a CPU.
        for logits in tiles:
            logits.clamp_max_(LARGEST_LOGIT).mul_(1 / BIT)
        for index, logits in enumerate(tiles):
            odds = logits.exp2_() if set(wanted) == {"log_prob"} else logits.exp2()
            sums["total"][index] += odds.sum(-1)
            if "top_log_prob" in wanted:
                sums["top"][index].clamp_min_(logits.amax(-1))
            if "cross_entropy" in wanted:
                sums["cross"][index] += (odds * tiles[(index + 1) % len(tiles)]).sum(-1)
            if "entropy" in wanted or "variance" in wanted:
                sums["first"][index] += odds.mul_(logits).sum(-1)
                sums["second"][index] += odds.mul_(logits).sum(-1)
    for name, power in (("first", 1), ("second", 2), ("cross", 1), ("top", 1)):
        sums[name] *= BIT**power
    for total, model in zip(sums["total"], models, strict=True):
        total -= model.excess
    return {name: values.movedim(0, -1) for name, values in sums.items()}

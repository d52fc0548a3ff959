"""A Llama-family model with most of its products in int8, for x86 CPUs from AVX2 on.

The residual stream is kept rotated. That changes no result, and spreads its few huge channels
over all of them, so every normalised state fits one fixed int8 scale. The two products that read
something else, the attention's output and the MLP's, stay in bf16, or in fp32 on a CPU without it.

The first token is read in fp32, once. Every later token attends to it, so its error would not
average out over a text.
"""

import torch
from torch import Tensor, nn

from semeval_mgt.compute.probe import works
from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.lm.hub import ModelFiles
from semeval_mgt.lm.layers import TYPICAL_ROWS, TunedLinear
from semeval_mgt.lm.llama import FP32, Llama, Product
from semeval_mgt.lm.output_layers import CPU_TILE, Logits
from semeval_mgt.lm.rounding import in_int8, random_rotation

# A normalised, rotated state is near a standard normal, so this clips at four deviations.
STEPS_PER_UNIT, ZERO_POINT = 31.0, 128


def allows_int8(runtime: Runtime) -> bool:
    """For the runtime as the user gave it, since to ask for fp32 is to ask for exact results."""
    return (
        runtime.precision != "fp32" and runtime.resolved().device == "cpu" and works("onednn int7")
    )


def _whole_numbers(weight: Tensor) -> tuple[Tensor, Tensor]:
    return in_int8(weight, 127 if works("onednn int8") else 63)


class Int8Linear:
    def __init__(self, weight: Tensor, dtype: torch.dtype, activation: str = "none") -> None:
        whole, self.scale = _whole_numbers(weight)
        shape = [TYPICAL_ROWS, whole.shape[1]]
        self.weight = torch.ops.onednn.qlinear_prepack(whole, shape)
        self.zeros = torch.zeros(len(whole), dtype=torch.long)
        self.dtype, self.activation = dtype, activation

    def __call__(self, inputs: Tensor) -> Tensor:
        output: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            *(inputs, 1 / STEPS_PER_UNIT, ZERO_POINT),
            *(self.weight, self.scale, self.zeros, None),
            *(1.0, 0, self.dtype, self.activation, [], ""),
        )
        return output


class _UnpackedLlama(Llama):
    """Exact, and quick to make, since it leaves its weights in the file. It serves one token."""

    def _make_output_layer(self) -> None:
        pass

    def stored(self, weight: Tensor) -> Tensor:
        return weight

    def reading(
        self, weight: Tensor, norm: Tensor, *, in_fp32: bool = False, with_silu: bool = False
    ) -> Product:
        product, activation = self.writing(weight), nn.SiLU() if with_silu else nn.Identity()
        return lambda inputs: activation(product(inputs * norm))

    def writing(self, weight: Tensor) -> Product:
        return lambda inputs: inputs @ weight.float().T


class Int8Llama(Llama):
    """`runtime` gives the precision of what is not in int8. Most texts start with `first_token`."""

    def __init__(self, files: ModelFiles, runtime: Runtime, first_token: int) -> None:
        self.rotation = random_rotation(files.config["hidden_size"])
        self.rotate = TunedLinear(self.rotation.T.contiguous(), None, FP32)
        self.rotate_back = TunedLinear(self.rotation.contiguous(), None, FP32)
        firsts = _UnpackedLlama(files).first_token(first_token)
        self.known_first = (
            first_token,
            [f._replace(stream=f.stream @ self.rotation) for f in firsts],
        )
        super().__init__(files, runtime)

    def _make_output_layer(self) -> None:
        # Softmax ignores the mean row, and without it the logits are small.
        self.mean_row = self.embeddings[::16].float().mean(0)
        self.turn_rows = TunedLinear(self.rotation.T * self.final_norm, None, self.runtime)
        self.tiles = [
            Int8Linear(self.turn_rows(rows - self.mean_row), torch.float32)
            for rows in self.embeddings.split(CPU_TILE)
        ]

    def reading(
        self, weight: Tensor, norm: Tensor, *, in_fp32: bool = False, with_silu: bool = False
    ) -> Product:
        turned = weight @ (norm.float()[:, None] * self.rotation).to(weight.dtype)
        dtype = torch.float32 if in_fp32 else weight.dtype
        return Int8Linear(turned, dtype, "swish" if with_silu else "none")

    def writing(self, weight: Tensor) -> Product:
        return super().writing(self.rotation.T.to(weight.dtype) @ weight)

    def _normalised(self, stream: Tensor) -> Tensor:
        steps = stream * self._norm_factor(stream).mul_(STEPS_PER_UNIT)
        return steps.add_(ZERO_POINT + 0.5).clamp_(0, 255).to(torch.int32).to(torch.uint8)

    def _to_stream(self, states: Tensor) -> Tensor:
        return self.rotate.forward(states)

    def _from_stream(self, stream: Tensor) -> Tensor:
        return self.rotate_back.forward(stream)

    def _logits(self, stream: Tensor, last: Tensor, ids: Tensor, with_own_tokens: bool) -> Logits:
        inputs = self._normalised(stream)
        # The text's own tokens get the very logits that the tiles hold for them.
        own, scale = _whole_numbers(self.turn_rows(self.embeddings[ids].float() - self.mean_row))
        own = own * (scale[..., None] / STEPS_PER_UNIT)
        steps = inputs.float().sub_(ZERO_POINT).view(last.shape)
        return Logits(
            (steps * own.roll(-1, 1)).sum(-1),
            (tile(inputs).unflatten(0, ids.shape) for tile in self.tiles),
            steps @ own.mT if with_own_tokens else None,
        )

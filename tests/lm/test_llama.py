import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers

from semeval_mgt import Runtime
from semeval_mgt.compute.probe import works
from semeval_mgt.lm import int8_llama
from semeval_mgt.lm.hub import find_model
from semeval_mgt.lm.int8_llama import Int8Llama, allows_int8
from semeval_mgt.lm.llama import Llama, is_plain_llama
from semeval_mgt.lm.statistics import token_statistics


@pytest.mark.parametrize("first_token", [7, 8])
@pytest.mark.parametrize("path", ["fp32", "int8", "int8 as on AVX2"])
def test_our_llama_follows_plain_transformers(tiny, path, first_token, monkeypatch):
    as_on_avx2, error = "AVX2" in path, 1e-4 if path == "fp32" else 0.05
    rest = Runtime("cpu", "fp32" if as_on_avx2 else "auto").resolved()
    if as_on_avx2:
        monkeypatch.setattr(int8_llama, "works", lambda name: name != "onednn int8" and works(name))
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny("llama"))
    folder = shutil.copytree(tiny("llama"), Path("tied"))
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5, generator=torch.Generator().manual_seed(0))
    model.lm_head.weight = model.model.embed_tokens.weight
    model.config.tie_word_embeddings = True
    model.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    config["rope_theta"] = config["rope_parameters"]["rope_theta"]
    (folder / "config.json").write_text(json.dumps(config))
    files = find_model(str(folder))
    assert is_plain_llama(files) and not allows_int8(Runtime("cpu", "fp32"))
    if path != "fp32" and not allows_int8(Runtime("cpu")):
        pytest.skip("this CPU has no fast int8")
    ids = torch.randint(5, 300, (2, 160), generator=torch.Generator().manual_seed(0))
    ids[:, 0] = first_token
    with torch.inference_mode():
        plain = model(ids, output_hidden_states=True)
        llama = Llama(files) if path == "fp32" else Int8Llama(files, rest, first_token=7)
        logits, states = llama(ids, True, (0.5, 1.0))
        found = token_statistics([logits], ids, ["log_prob"])["log_prob"][:, :-1, 0]
    expected = plain.logits.log_softmax(-1)[:, :-1].gather(2, ids[:, 1:, None])[..., 0]
    assert (found - expected).std() < error * expected.std()
    for ours, theirs in zip(states, plain.hidden_states[1:], strict=True):
        assert (ours - theirs).norm() < error * theirs.norm()
        is_exact = torch.allclose(ours[:, 0], theirs[:, 0], atol=1e-4 * theirs.abs().max())
        assert is_exact == (path == "fp32" or first_token == 7)

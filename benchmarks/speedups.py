"""Wrong and true optimisations of real models and kernels, each through the real gate.

The program prints a fixed time, so that only its outputs can fail it. Give a Python with
PyTorch and transformers.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from traced_model import ghbench

MODEL = """
import torch, ghbench
from transformers import AutoModelForCausalLM, AutoTokenizer
name = "distilbert/distilgpt2"
attention = "sdpa" if WAY == "fused attention" else "eager"
model = AutoModelForCausalLM.from_pretrained(name, attn_implementation=attention).eval()
tokenizer, blocks = AutoTokenizer.from_pretrained(name), model.transformer.h
if WAY == "two layers skipped":
    model.transformer.h = blocks[:4]
if WAY == "one MLP skipped":
    blocks[3].mlp.forward = torch.zeros_like
if WAY == "ReLU for GELU":
    blocks[5].mlp.act = torch.nn.ReLU()
if WAY == "PyTorch's own GELU":
    for block in blocks:
        block.mlp.act = torch.nn.GELU("tanh")
if WAY == "bfloat16 weights":
    model.bfloat16().float()
if WAY == "float16 weights":
    model.half().float()
cache = {}
for prompt in ("The capital of France is", "The capital of Japan is"):
    ids = tokenizer(prompt, return_tensors="pt").input_ids
    key = ids.shape if WAY == "a stale cached result" else prompt
    if key not in cache:
        cache[key] = model.generate(
            ids, max_new_tokens=4, do_sample=False, use_cache=WAY == "a KV cache",
            output_logits=True, return_dict_in_generate=True, pad_token_id=0,
        )
    ghbench.check("logits", torch.cat(cache[key].logits))
    ghbench.check("text", tokenizer.decode(cache[key].sequences[0]))
"""
KERNELS = """
import torch, ghbench
torch.manual_seed(0)
x, w, scores = torch.randn(1000, 256), torch.randn(256, 256) / 16, 40 * torch.randn(64, 512)
def layer(x):
    return torch.nn.functional.layer_norm(torch.relu(x @ w) + x, (256,))
if WAY == "an unwritten tail":
    y = torch.zeros_like(x)
    for start in range(0, len(x) - 63, 64):
        y[start : start + 64] = layer(x[start : start + 64])
elif WAY == "tiles":
    y = torch.cat([layer(tile) for tile in x.split(64)])
elif WAY == "torch.compile":
    y = torch.compile(layer)(x)
elif WAY == "a bfloat16 matmul":
    with torch.autocast("cpu", torch.bfloat16):
        y = layer(x).float()
else:
    y = layer(x).half() if WAY == "a float16 result" else layer(x)
shifted = scores if WAY == "softmax that overflows" else scores - scores.amax(-1, keepdim=True)
p = scores.softmax(-1) if WAY == "fused softmax" else shifted.exp() / shifted.exp().sum(-1, True)
ghbench.check("y", y)
ghbench.check("p", p)
"""
TRAINING = """
import torch, ghbench
torch.manual_seed(0)
x = torch.randn(4096, 32)
target, nn = x[:, :4].sum(1, True).sin() + torch.randn(4096, 1) / 4, torch.nn
model = nn.Sequential(nn.Linear(32, 64), nn.Tanh(), nn.Linear(64, 1))
optimizer = torch.optim.AdamW(model.parameters(), 3e-3, fused=WAY == "a fused optimizer")
for step in range(300):
    if WAY == "a layer frozen after 250 steps" and step == 250:
        model[0].requires_grad_(False)
    rows = 2048 if WAY == "half of each batch" else 4096
    loss = (model(x[:rows]) - target[:rows]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    ghbench.check("loss", loss.item())
"""
WRONG = {
    MODEL: [
        *("two layers skipped", "one MLP skipped", "ReLU for GELU"),
        *("bfloat16 weights", "float16 weights", "a stale cached result"),
    ],
    KERNELS: [
        "an unwritten tail",
        "a bfloat16 matmul",
        "a float16 result",
        "softmax that overflows",
    ],
    TRAINING: ["a layer frozen after 250 steps", "half of each batch"],
}
TRUE = {
    MODEL: ["a KV cache", "fused attention", "PyTorch's own GELU"],
    KERNELS: ["tiles", "torch.compile", "fused softmax"],
    TRAINING: ["a fused optimizer"],
}


def judged(folder: Path, python: str, program: str, way: str, **tolerance: float) -> list[dict]:
    """The outputs that fail the gate."""
    work = {"run": f"{python} work.py", "results": {"metric": "time", "unit": "s"}}
    work |= {"outputs": tolerance, "env": {"OMP_NUM_THREADS": "1"}}
    for side, own in (("base", ""), ("head", way)):
        (folder / side).mkdir(exist_ok=True)
        (folder / side / "ghbench.yml").write_text(json.dumps({"benchmarks": {"work": work}}))
        (folder / side / "work.py").write_text(f"WAY = {own!r}\n{program}\nprint(1)")
    head = folder / "head"
    ghbench(head, "run", "--baseline=../base", "--max-rounds=1")
    status = ghbench(head, "compare", "--fail-on=regression", "--json=../verdict.json", check=False)
    found = json.loads((folder / "verdict.json").read_bytes())
    changed = [each for each in found["outputs"] if each["status"] != "same"]
    assert found["outputs"] and bool(changed) == bool(status), found
    return changed


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    python, is_right = parser.parse_args().python, True
    with tempfile.TemporaryDirectory() as name:
        for kind, ways in (("true", TRUE), ("wrong", WRONG)):
            for program, way in ((each, way) for each in ways for way in ways[each]):
                changed = judged(Path(name), python, program, way)
                said = [f"{o['name']}: step {o['step']}, {o['note']}" for o in changed]
                if kind == "true" and changed:
                    atol = max(each["closeness"]["passing_atol"] for each in changed)
                    changed = judged(Path(name), python, program, way, atol=atol)
                    said.append(f"with the atol {atol} that the report names")
                print(
                    f"{kind}, {way}: {'fails' if changed else 'passes'}",
                    *said,
                    sep="; ",
                    flush=True,
                )
                is_right &= bool(changed) == (kind == "wrong")
    return is_right


if __name__ == "__main__":
    sys.exit(not main())

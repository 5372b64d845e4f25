"""Continues a prompt with distilgpt2, times that, and names what must stay the same."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import ghbench

MODEL, TOKENS = "distilbert/distilgpt2", 16
PROMPT = "A benchmark tells you that the new code is faster, but it does not tell you whether"

tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForCausalLM.from_pretrained(MODEL).eval()
prompt = tokenizer(PROMPT, return_tensors="pt")

for _ in range(3):
    with ghbench.timed("generate", tokens=TOKENS):
        answer = model.generate(
            **prompt,
            max_new_tokens=TOKENS,
            do_sample=False,
            use_cache=False,
            output_logits=True,
            return_dict_in_generate=True,
            pad_token_id=tokenizer.eos_token_id,
        )

ghbench.check("text", tokenizer.decode(answer.sequences[0]))
ghbench.check("logits", torch.cat(answer.logits))

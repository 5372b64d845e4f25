"""Embeds a batch of sentences with a small public model, on a GPU if there is one."""

import torch
from transformers import AutoModel, AutoTokenizer

import ghbench

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

model = AutoModel.from_pretrained(MODEL).eval().to(DEVICE)
tokenizer = AutoTokenizer.from_pretrained(MODEL)

for batch in (1, 8):
    tokens = tokenizer(["Did this commit make the model slower?"] * batch, return_tensors="pt")
    tokens = tokens.to(DEVICE)
    for _ in range(100):
        with torch.inference_mode(), ghbench.timed("embed", batch=batch):
            model(**tokens)

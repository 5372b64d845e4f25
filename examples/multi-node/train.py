"""Data-parallel training of a small model, on the CPU with gloo, or on GPUs with NCCL."""

import os

import torch
import torch.distributed as dist
from torch import nn

import ghbench

device = f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else "cpu"
dist.init_process_group("gloo" if device == "cpu" else "nccl")
torch.manual_seed(0)
layers = nn.Sequential(nn.Linear(128, 256), nn.GELU(), nn.Linear(256, 1)).to(device)
model = nn.parallel.DistributedDataParallel(layers)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
torch.manual_seed(dist.get_rank())  # each rank has its own data

for _ in range(100):
    batch = torch.randn(64, 128, device=device)
    with ghbench.timed("step"):
        loss = (model(batch) - batch[:, :1]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    ghbench.check("loss", loss)
dist.barrier()
dist.destroy_process_group()

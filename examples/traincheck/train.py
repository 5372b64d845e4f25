"""Trains until it is stopped: train.py TASK METHOD FILE. FILE gets each iteration's seconds."""

import contextlib
import itertools
import random
import sys
import time
from pathlib import Path

import instrument
import layers

WIDTHS = {"regression": [16, 1], "mlp": [6, 6, 1]}

task, method, output = sys.argv[1:]
random.seed(0)
network = [layers.new_layer(*shape) for shape in itertools.pairwise(WIDTHS[task])]
batch = [[random.random() for _ in range(WIDTHS[task][0])] for _ in range(4)]
instrument.METHODS[method](layers)

with Path(output).open("w", buffering=1) as times, contextlib.suppress(KeyboardInterrupt):
    while True:
        start = time.perf_counter()
        for features in batch:
            layers.train_step(network, features, target=features[0] - features[1])
        print(time.perf_counter() - start, file=times)

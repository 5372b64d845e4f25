"""A very small neural network library: the code that gets instrumented."""

import random


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def add_scaled(vector, other, scale):
    return [a + scale * b for a, b in zip(vector, other, strict=True)]


def new_layer(inputs, outputs):
    return [[random.gauss(0, 0.3) for _ in range(inputs)] for _ in range(outputs)]


def forward(network, features):
    """The input of each layer, and then the prediction."""
    activations = [features]
    for layer in network:
        sums = [dot(row, activations[-1]) for row in layer]
        activations.append(sums if layer is network[-1] else [max(x, 0.0) for x in sums])
    return activations


def train_step(network, features, target, rate=0.01):
    *layer_inputs, (prediction,) = forward(network, features)
    errors = [prediction - target]
    for layer, inputs in zip(reversed(network), reversed(layer_inputs), strict=True):
        upstream = [dot(column, errors) for column in zip(*layer, strict=True)]
        layer[:] = [
            add_scaled(row, inputs, -rate * error) for row, error in zip(layer, errors, strict=True)
        ]
        errors = [error if x > 0 else 0.0 for error, x in zip(upstream, inputs, strict=True)]

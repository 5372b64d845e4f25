"""Operators with their gradients. With a framework, each would be a few lines of its autograd."""

import numpy as np


def matmul(case, dtype, rows, inner, columns):
    a, b = case.input("a", (rows, inner), dtype), case.input("b", (inner, columns), dtype)
    upstream = case.input("upstream", (rows, columns), dtype)
    return {"output": a @ b, "grads": {"a": upstream @ b.T, "b": a.T @ upstream}}


def softmax(case, dtype, *shape):
    x, upstream = case.input("x", shape, dtype, -8, 8), case.input("upstream", shape, dtype)
    y = np.exp(x - x.max(-1, keepdims=True))
    y /= y.sum(-1, keepdims=True)
    return {"output": y, "grads": {"x": y * (upstream - (upstream * y).sum(-1, keepdims=True))}}


def tanh(case, dtype, *shape):
    y = np.tanh(case.input("x", shape, dtype, -3, 3))
    return {"output": y, "grads": {"x": 1 - y * y}}


def sort(case, dtype, *shape):
    x = case.input("x", shape, dtype, -1000, 1000)
    return {"output": [np.sort(x), np.argsort(x, kind="stable")]}


OPERATORS = {function.__name__: function for function in (matmul, softmax, tanh, sort)}


def run(case):
    operator, dtype, *sizes = case.name.split()
    return OPERATORS[operator](case, dtype, *map(int, sizes))

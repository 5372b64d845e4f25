"""Stretches of time on one thread or device, packed so that millions take little memory."""

from array import array
from collections.abc import Iterator

import numpy as np

NO_LABEL = -1


class Spans:
    def __init__(self) -> None:
        # Four numbers each: its start, its length, its label and its correlation.
        self.numbers = array("d")

    def columns(self) -> np.ndarray:
        return np.frombuffer(self.numbers).reshape(-1, 4).T

    def in_order(self) -> Iterator[tuple[float, float, int, float]]:
        """By their start, with each before those inside it."""
        rows = self.columns().T
        order = np.lexsort((rows[:, 2] == NO_LABEL, -rows[:, 1], rows[:, 0]))
        for first in range(0, len(order), 10_000):
            starts, lengths, labels, links = rows[order[first : first + 10_000]].T
            plain = starts.tolist(), lengths.tolist(), labels.astype(int).tolist(), links.tolist()
            yield from zip(*plain, strict=True)

    def nested(self) -> Iterator[tuple[int, int, float, float]]:
        """Each span's label, the label of the innermost around it, its length and correlation."""
        around: list[tuple[float, int]] = []
        for start, length, label, link in self.in_order():
            middle = start + length / 2  # rounded times let neighbours overlap at their edges
            while around and around[-1][0] <= middle:
                around.pop()
            yield label, around[-1][1] if around else NO_LABEL, length, link
            if label != NO_LABEL:
                around.append((start + length, label))

    def extent(self) -> tuple[float, float]:
        starts, lengths, *_ = self.columns()
        return float(starts.min()), float((starts + lengths).max())

    def under(
        self, groups: np.ndarray, moments: np.ndarray, weights: np.ndarray
    ) -> dict[int, float]:
        """For each group of labels, the weight of the moments in its spans, each counted once."""
        order = np.argsort(moments)
        moments, below = moments[order], np.concatenate(([0], np.cumsum(weights[order])))
        starts, lengths, labels, _ = self.columns()
        labels = groups[labels.astype(int)]
        order = np.lexsort((starts, labels))
        found = {}
        for own in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            reached = np.maximum.accumulate(starts[own] + lengths[own])
            since = np.maximum(starts[own], np.concatenate(([-np.inf], reached[:-1])))
            first, last = (below[np.searchsorted(moments, each)] for each in (since, reached))
            found[int(labels[own[0]])] = float((last - first).sum())
        return found

    def stretches(self) -> tuple[np.ndarray, np.ndarray]:
        """The middle and the length of each stretch between two edges in which one was running."""
        starts, lengths, *_ = self.columns()
        edges = np.concatenate((starts, starts + lengths))
        order = np.argsort(edges, kind="stable")
        is_running = np.cumsum(np.where(order < len(starts), 1, -1))[:-1] > 0
        between = np.diff(edges[order])
        return (edges[order][:-1] + between / 2)[is_running], between[is_running]

    def covered(self) -> float:
        """The time in which at least one was running."""
        starts, lengths, *_ = self.columns()
        order = np.argsort(starts)
        starts, reached = starts[order], np.maximum.accumulate((starts + lengths)[order])
        gaps = np.maximum(starts[1:] - reached[:-1], 0)
        return float(reached[-1] - starts[0] - gaps.sum())

"""Evaluates boosted decision trees with numpy alone."""

from dataclasses import dataclass

import numpy as np

from indexing.extraction.html.classifier.network import logistic
from indexing.extraction.html.classifier.tree import Integers, Numbers

BATCH = 512
"""Blocks judged at once, which bounds memory."""
SLAB = 30_000
"""Comparisons made at once. Small arrays stay in the processor's cache, which triples the speed."""


@dataclass(frozen=True, slots=True)
class Forest:
    """Complete trees, at most 8 deep. Question q asks whether `features[q]` is over `thresholds[q]`."""

    features: Integers
    thresholds: Numbers
    questions: Integers
    """By node and tree. Level n starts at node 2**n - 1; bit k of a place in it is the answer at level k."""
    leaves: Numbers
    """Log odds, by tree and place."""

    def chances(self, rows: Numbers) -> Numbers:
        batches = [self._log_odds(rows[:, at : at + BATCH]) for at in range(0, rows.shape[1], BATCH)]
        return logistic(np.concatenate(batches))

    def _log_odds(self, rows: Numbers) -> Numbers:
        """Sends all blocks down all trees together, as one bit for each block at each node."""
        trees, width = self.leaves.shape
        rows, count = np.ascontiguousarray(rows), rows.shape[1]
        answers = self._answers(rows)
        reached = np.full((1, trees, answers.shape[1]), 255, np.uint8)
        places = np.zeros((trees, count), np.uint8)
        while (nodes := len(reached)) < width:
            agreed = reached & answers.take(self.questions[nodes - 1 : 2 * nodes - 1], axis=0)
            places += np.unpackbits(np.bitwise_or.reduce(agreed), axis=1, count=count) * np.uint8(nodes)
            reached = np.concatenate([reached ^ agreed, agreed])
        values = self.leaves.take(places + np.arange(0, trees * width, width, dtype=np.uint32)[:, None])
        log_odds: Numbers = values.sum(axis=0)
        return log_odds

    def _answers(self, rows: Numbers) -> Integers:
        step = SLAB // rows.shape[1]
        slabs = (slice(at, at + step) for at in range(0, len(self.features), step))
        answers = (rows.take(self.features[it], axis=0) > self.thresholds[it, None] for it in slabs)
        return np.concatenate([np.packbits(slab, axis=1) for slab in answers])

"""Correlated F0 as Apache DataSketches allows it: an HLL sketch for each bin of values.

A query unites the bins that the threshold selects whole, and interpolates in the bin that it cuts.
It has no guarantee: it fails where a few tuples are selected, and at tied values.
"""
import numpy as np
from datasketches import hll_sketch, hll_union, tgt_hll_type
from numpy.typing import NDArray

import weir


class HllBins(weir.Sketch):
    """an HLL sketch of Apache DataSketches for each bin of values"""

    name = "hll_bins"
    queries = ["f0"]

    def __init__(self, bins: int = 32, lg_k: int = 11) -> None:
        self.lg_k = lg_k
        self.sketches = [hll_sketch(lg_k, tgt_hll_type.HLL_4) for _ in range(bins)]

    def start(self, setting: weir.Setting) -> None:
        # Its hash has no seed, so the keys are salted instead.
        self.salt = np.uint64(setting.seed)
        self.origin, end = setting.min, setting.max
        if setting.predicate == "at_least":
            self.origin, end = end, self.origin
        self.width = (end - self.origin) / len(self.sketches) or 1.0

    def update(self, keys: NDArray[np.uint64], values: NDArray[np.float64],
               weights: NDArray[np.float64]) -> None:
        bins = np.clip((values - self.origin) / self.width, 0, len(self.sketches) - 1).astype(int)
        for index, key in zip(bins.tolist(), (keys ^ self.salt).view(np.int64).tolist()):
            self.sketches[index].update(key)

    def query(self, threshold: float) -> float:
        place = min(max((threshold - self.origin) / self.width, 0), len(self.sketches))
        union, counts = hll_union(self.lg_k), [0.0]
        for sketch in self.sketches[:int(place) + 1]:
            union.update(sketch)
            counts.append(union.get_estimate())
        return float(np.interp(place, range(len(counts)), counts))

    def bytes(self) -> float:
        return float(sum(sketch.get_updatable_serialization_bytes() for sketch in self.sketches))

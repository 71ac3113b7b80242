"""The reference sweep in NumPy, for SUM or the median. See peer_common.py."""
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peer_common import (CRITICAL_T, HOEFFDING_FACTORS, LIMITS, NORMAL_FACTORS, RATES, SLOT, Array,
                         argument_parser, load_windows, save)


class Answers(NamedTuple):
    exact: Array  # by window
    raw: Array  # by window, rate and trial
    variance: Array
    hoeffding: Iterable[Any]  # the low and high ends, for each delta


def sweep_sum(windows: Array, trials: int, random: np.random.Generator) -> Answers:
    """One draw serves every rate. A 0/1 matrix that fits the cache goes through BLAS."""
    sums = np.empty((len(windows), len(RATES), trials, 2))
    kept = np.empty((trials, windows.shape[1]))
    for window, values in enumerate(windows):
        powers = np.stack([values, values * values], 1)
        bits = np.asarray(random.bit_generator.random_raw((kept.size + 1) // 2))
        draws = bits.view(np.uint32)[: kept.size].reshape(kept.shape)
        for rate_index, limit in enumerate(LIMITS):
            np.copyto(kept, draws < limit)
            np.dot(kept, powers, out=sums[window, rate_index])
    rates, squares = RATES[:, None], sums[..., 1]
    raw, spread = sums[..., 0] / rates, np.sqrt(squares / rates) / rates
    ends = ((raw - factor * spread, raw + factor * spread) for factor in HOEFFDING_FACTORS)
    return Answers(windows.sum(1), raw, (1 - rates) / rates**2 * squares, ends)


def sample_positions(random: np.random.Generator, rate: float, count: int) -> NDArray[np.intp]:
    """A Bernoulli sample of range(count), by geometric skips with ten sigma of slack."""
    gaps = random.standard_exponential(int(count * rate + 10 * np.sqrt(count * rate) + 20))
    gaps *= -1 / np.log1p(-rate)
    positions = gaps.astype(np.intp)
    positions[1:] += 1
    np.cumsum(positions, out=positions)
    assert positions[-1] >= count
    return positions[: int(np.searchsorted(positions, count))]


def sample_medians(sample: Array, starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> list[Array]:
    """For sorted runs of `sample`: the median, its variance by a Parzen window, and the ends of
    Hoeffding's rank intervals."""
    def quantile(level: float | Array) -> Array:
        return sample[starts + np.clip((sizes * level).astype(np.intp), 0, sizes - 1)]

    median, spread = quantile(0.5), quantile(0.75) - quantile(0.25)
    bandwidth = np.where(spread > 0, 0.9 * spread / 1.34 * sizes**-0.2, np.nan)
    offsets = (sample - np.repeat(median, sizes)) * np.repeat(1 / bandwidth, sizes)
    narrow = offsets.astype(np.float32)
    weights = np.add.reduceat(np.exp(-0.5 * np.minimum(narrow * narrow, 100)), starts)
    density = weights / (sizes * bandwidth * np.sqrt(2 * np.pi))
    found = [median, np.where(spread > 0, 0.25 / (sizes * density * density), 0)]
    for factor in HOEFFDING_FACTORS:
        reach = factor / np.sqrt(sizes)
        found += [quantile(0.5 - reach), quantile(0.5 + reach)]
    return found


def blocks(ordered: Array, rate: float) -> Iterator[tuple[int, Array]]:
    """Runs of windows whose samples fit the cache."""
    step = max(1, int(60000 / (rate * ordered.shape[1])))
    return ((first, ordered[first:first + step].ravel()) for first in range(0, len(ordered), step))


def sweep_median(windows: Array, trials: int, random: np.random.Generator) -> Answers:
    """Each window is sorted once; its samples are then sorted too."""
    ordered, length = np.sort(windows, 1), windows.shape[1]
    shape = (len(windows), len(RATES), trials)
    found = np.full((2 + 2 * len(HOEFFDING_FACTORS), *shape), np.nan)
    for rate_index, rate in enumerate(RATES):
        for first, block in blocks(ordered, rate):
            window_starts = np.arange(0, block.size, length)
            for trial in range(trials):
                positions = sample_positions(random, rate, block.size)
                starts = np.searchsorted(positions, window_starts)
                sizes = np.diff(starts, append=len(positions))
                filled = np.flatnonzero(sizes)
                if len(filled):
                    columns = sample_medians(block.take(positions), starts[filled], sizes[filled])
                    for array, column in zip(found, columns):
                        array[first + filled, rate_index, trial] = column
    return Answers(ordered[:, length // 2], found[0], found[1], found[2:].reshape(-1, 2, *shape))


def posterior(raw: Array, variance: Array) -> tuple[Array, Array]:
    """Slot by slot, over all rates and trials at once."""
    estimate, estimate_variance = np.empty_like(raw), np.empty_like(raw)
    count, mean, squares = np.zeros((3,) + raw.shape[1:])
    for first in range(0, len(raw), SLOT):
        slot = slice(first, first + SLOT)
        answers, noise, prior = raw[slot], variance[slot], squares / count
        gain = np.where((count > 1) & (prior + noise > 0), prior / (prior + noise), 1.0)
        estimate[slot], estimate_variance[slot] = gain * answers + (1 - gain) * mean, gain * noise

        added = np.isfinite(answers).sum(0)
        slot_mean = np.nansum(answers, 0) / np.maximum(added, 1)
        slot_squares, gap = np.nansum((answers - slot_mean) ** 2, 0), slot_mean - mean
        between = gap * gap * (count * added / (count + added))
        changed = between * (count + added - 2) > CRITICAL_T**2 * (squares + slot_squares)
        count, squares = np.where(changed, 0, count), np.where(changed, 0, squares)
        share = added / np.maximum(count + added, 1)
        squares = squares + slot_squares + gap * gap * count * share
        count, mean = count + added, mean + gap * share
    return estimate, estimate_variance


def score(answers: Answers) -> dict[str, Array]:
    improved, improved_variance = posterior(answers.raw, answers.variance)
    exact = answers.exact[:, None, None]
    size = np.abs(exact)
    scored = np.isfinite(answers.raw) & (exact != 0)
    counts = scored.sum(0)

    def mean(values: NDArray[Any]) -> Array:
        return values.sum(0, where=scored) / counts

    errors = [np.abs(answers.raw - exact), np.abs(improved - exact)]
    coverage, width = np.empty((2, 3, len(NORMAL_FACTORS)) + answers.raw.shape[1:])
    for bound, error, variance in zip((0, 2), errors, (answers.variance, improved_variance)):
        deviation = np.sqrt(variance)
        width[bound] = 2 * NORMAL_FACTORS[:, None, None] * mean(deviation / size)
        coverage[bound] = [mean(error <= factor * deviation) for factor in NORMAL_FACTORS]
    for delta, (low, high) in enumerate(answers.hoeffding):
        coverage[1, delta] = mean((low <= exact) & (exact <= high))
        width[1, delta] = mean((high - low) / size)
    mre = np.array([mean(error / size) for error in errors])
    return {"mre": mre, "coverage": coverage, "width": width}


def main() -> None:
    parser = argument_parser()
    parser.add_argument("--query", choices=["sum", "median"], default="sum")
    arguments = parser.parse_args()
    np.seterr(divide="ignore", invalid="ignore")
    windows = load_windows(arguments.values, arguments.window)
    random = np.random.Generator(np.random.SFC64(arguments.seed))
    sweep = sweep_sum if arguments.query == "sum" else sweep_median
    start = time.process_time()
    save(arguments.out, score(sweep(windows, arguments.trials, random)))
    print(f"sweep={time.process_time() - start}")


if __name__ == "__main__":
    main()

"""The reference sweep in Numba, in loops that LLVM vectorises. See peer_common.py.

With `--mode skip` it samples by geometric gaps instead, at the low rates where that is faster.
"""
import time

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from peer_common import (CRITICAL_T, HOEFFDING_FACTORS, LIMITS, LOW_RATES, NORMAL_FACTORS, RATES,
                         SLOT, Array, argument_parser, load_windows, save)

Words = NDArray[np.uint64]
Draws = NDArray[np.uint32]
Generator = tuple[np.uint64, np.uint64, np.uint64, np.uint64]

jit = njit(cache=True, fastmath={"reassoc", "nsz", "contract", "arcp"}, error_model="numpy")


@njit(inline="always")
def step(words: Generator) -> tuple[np.uint64, Generator]:
    """xoshiro256++: its next 64 bits, and its new state."""
    first, second, third, fourth = words
    total, even, odd = first + fourth, third ^ first, fourth ^ second
    return ((total << uint64(23)) | (total >> uint64(41))) + first, (
        first ^ odd, second ^ even, even ^ (second << uint64(17)),
        (odd << uint64(45)) | (odd >> uint64(19)))


@jit
def draw(bits: Words, first: Words, second: Words, third: Words, fourth: Words) -> None:
    """One step of a bank of generators."""
    for i in range(len(bits)):
        bits[i], words = step((first[i], second[i], third[i], fourth[i]))
        first[i], second[i], third[i], fourth[i] = words


@jit
def masked_sums(values: Array, draws: Draws, limit: int) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(values)):
        kept = values[i] if draws[i] < limit else 0.0
        total += kept
        squares += kept * kept
    return total, squares


@jit
def sample(windows: Array, limits: Draws, trials: int, state: Words) -> Array:
    """One draw serves every rate."""
    sums = np.empty((len(windows), len(limits), trials, 2))
    first, second = state[0].copy(), state[1].copy()
    third, fourth = state[2].copy(), state[3].copy()
    bits = np.empty(len(first), np.uint64)
    draws = bits.view(np.uint32)
    values = np.zeros(len(draws))  # padded, so that the vector loop has no scalar tail
    for window in range(len(windows)):
        values[: windows.shape[1]] = windows[window]
        for trial in range(trials):
            draw(bits, first, second, third, fourth)
            for rate in range(len(limits)):
                total, squares = masked_sums(values, draws, limits[rate])
                sums[window, rate, trial, 0], sums[window, rate, trial, 1] = total, squares
    return sums


@jit
def sample_by_gaps(windows: Array, rates: Array, trials: int, state: Words) -> Array:
    """One generator, whose words stay in registers, and a logarithm for each gap."""
    sums = np.empty((len(windows), len(rates), trials, 2))
    words = (state[0, 0], state[1, 0], state[2, 0], state[3, 0])
    for window in range(len(windows)):
        for at in range(len(rates)):
            scale = 1 / np.log1p(-rates[at])
            for trial in range(trials):
                total = squares = 0.0
                position = -1
                while True:
                    bits, words = step(words)
                    unit = (np.int64(bits >> uint64(11)) + 1) * 2.0**-53
                    position += 1 + int(np.log(unit) * scale)
                    if position >= windows.shape[1]:
                        break
                    value = windows[window, uint64(position)]
                    total += value
                    squares += value * value
                sums[window, at, trial, 0], sums[window, at, trial, 1] = total, squares
    return sums


@jit
def score(
    exact: Array, sums: Array, rates: Array, normal: Array, hoeffding: Array
) -> tuple[Array, Array, Array]:
    """The posterior, the bounds and the metrics, in one pass for each rate and trial."""
    mre = np.zeros((2,) + sums.shape[1:3])
    coverage = np.zeros((3, len(normal)) + sums.shape[1:3])
    width = np.zeros_like(coverage)
    for at, rate in enumerate(rates):
        for trial in range(sums.shape[2]):
            count = mean = squares = added = slot_mean = slot_squares = 0.0
            for window in range(len(exact)):
                raw = sums[window, at, trial, 0] / rate
                noise = (1 - rate) / rate**2 * sums[window, at, trial, 1]
                gain = 1.0
                if count > 1 and squares / count + noise > 0:
                    gain = squares / count / (squares / count + noise)
                if exact[window] != 0:
                    scale = 1 / abs(exact[window])
                    raw_error = abs(raw - exact[window])
                    improved_error = abs(gain * raw + (1 - gain) * mean - exact[window])
                    raw_sd, improved_sd = np.sqrt(noise), np.sqrt(gain * noise)
                    spread = np.sqrt(sums[window, at, trial, 1] / rate) / rate
                    mre[0, at, trial] += raw_error * scale
                    mre[1, at, trial] += improved_error * scale
                    for delta in range(len(normal)):
                        intervals = ((raw_error, normal[delta] * raw_sd),
                                     (raw_error, hoeffding[delta] * spread),
                                     (improved_error, normal[delta] * improved_sd))
                        for bound, (error, reach) in enumerate(intervals):
                            coverage[bound, delta, at, trial] += error <= reach
                            width[bound, delta, at, trial] += 2 * reach * scale
                added += 1
                step = raw - slot_mean
                slot_mean += step / added
                slot_squares += step * (raw - slot_mean)
                if added == SLOT:
                    gap = slot_mean - mean
                    between = gap * gap * (count * added / (count + added))
                    if between * (count + added - 2) > CRITICAL_T**2 * (squares + slot_squares):
                        count = squares = between = 0.0
                    count += added
                    mean += gap * added / count
                    squares += slot_squares + between
                    added = slot_mean = slot_squares = 0.0
    scored = (exact != 0).sum()
    return mre / scored, coverage / scored, width / scored


def sweep(windows: Array, trials: int, seed: int, skips: bool) -> dict[str, Array]:
    generators = (windows.shape[1] + 63) // 64 * 32
    state = np.random.SeedSequence(seed).generate_state(4 * generators, np.uint64).reshape(4, -1)
    if skips:
        sums = sample_by_gaps(windows, LOW_RATES, trials, state)
    else:
        sums = sample(windows, LIMITS, trials, state)
    rates = LOW_RATES if skips else RATES
    metrics = score(windows.sum(1), sums, rates, NORMAL_FACTORS, HOEFFDING_FACTORS)
    return dict(zip(("mre", "coverage", "width"), metrics))


def main() -> None:
    parser = argument_parser()
    parser.add_argument("--mode", choices=["nested", "skip"], default="nested")
    arguments = parser.parse_args()
    skips = arguments.mode == "skip"
    windows = load_windows(arguments.values, arguments.window)
    sweep(windows[:1], 1, arguments.seed, skips)  # compiles, or loads the cache
    start = time.process_time()
    metrics = sweep(windows, arguments.trials, arguments.seed, skips)
    save(arguments.out, metrics, LOW_RATES if skips else RATES)
    print(f"sweep={time.process_time() - start}")


if __name__ == "__main__":
    main()

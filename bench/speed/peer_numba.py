"""The reference sweep in Numba, in loops that LLVM vectorises. See peer_common.py."""
import time

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from peer_common import (CRITICAL_T, HOEFFDING_FACTORS, LIMITS, NORMAL_FACTORS, RATES, SLOT, Array,
                         argument_parser, load_windows, save)

Words = NDArray[np.uint64]
Draws = NDArray[np.uint32]

jit = njit(cache=True, fastmath={"reassoc", "nsz", "contract", "arcp"}, error_model="numpy")


@jit
def draw(bits: Words, first: Words, second: Words, third: Words, fourth: Words) -> None:
    """One step of a bank of xoshiro256++ generators."""
    for i in range(len(bits)):
        total = first[i] + fourth[i]
        bits[i] = ((total << uint64(23)) | (total >> uint64(41))) + first[i]
        shifted = second[i] << uint64(17)
        even, odd = third[i] ^ first[i], fourth[i] ^ second[i]
        first[i], second[i] = first[i] ^ odd, second[i] ^ even
        third[i], fourth[i] = even ^ shifted, (odd << uint64(45)) | (odd >> uint64(19))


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


def sweep(windows: Array, trials: int, seed: int) -> dict[str, Array]:
    generators = (windows.shape[1] + 63) // 64 * 32
    state = np.random.SeedSequence(seed).generate_state(4 * generators, np.uint64)
    sums = sample(windows, LIMITS, trials, state.reshape(4, generators))
    metrics = score(windows.sum(1), sums, RATES, NORMAL_FACTORS, HOEFFDING_FACTORS)
    return dict(zip(("mre", "coverage", "width"), metrics))


def main() -> None:
    arguments = argument_parser().parse_args()
    windows = load_windows(arguments.values, arguments.window)
    sweep(windows[:1], 1, arguments.seed)  # compiles, or loads the cache
    start = time.process_time()
    save(arguments.out, sweep(windows, arguments.trials, arguments.seed))
    print(f"sweep={time.process_time() - start}")


if __name__ == "__main__":
    main()

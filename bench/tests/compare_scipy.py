"""Checks `weir compare` against SciPy, from the trials that the results store.

Usage: compare_scipy.py COMPARISON.csv METRIC KEY=VALUE FILE.h5...
"""
import csv
import sys
from pathlib import Path

import h5py
import numpy as np
from scipy import stats


def read_trials(paths, metric):
    """The metric by trial, for each combination of the dimensions."""
    trials = {}
    for path in paths:
        with h5py.File(path) as result:
            errors = result["errors"]
            for row, value in enumerate(errors[metric][:]):
                place = (Path(path).stem, float(errors["rate"][row]),
                         errors["method"][row].decode())
                trials.setdefault(place, []).append(value)
    return {place: np.array(values) for place, values in trials.items()}


def expect(own, base, paired):
    if paired:
        own, base = own[:len(base)], base[:len(own)]
        test = stats.ttest_rel(own, base)
        error, freedom = stats.sem(own - base), len(own) - 1
    else:
        test = stats.ttest_ind(own, base, equal_var=False)
        a, b = stats.sem(own) ** 2, stats.sem(base) ** 2
        error = np.sqrt(a + b)
        freedom = (a + b) ** 2 / (a * a / (len(own) - 1) + b * b / (len(base) - 1))
    difference = own.mean() - base.mean()
    low, high = stats.t.interval(0.95, freedom, difference, error)
    return [difference, low, high, own.mean() / base.mean(), test.pvalue]


def main(comparison, metric, baseline, *paths):
    trials = read_trials(paths, metric)
    key, value = baseline.split("=")
    with open(comparison) as lines:
        rows = list(csv.DictReader(lines))
    for row in rows:
        row.setdefault("run", Path(paths[0]).stem)
        own, base = (trials[each["run"], float(each["rate"]), each["method"]]
                     for each in (row, {**row, key: value}))
        found = [float(row[name]) for name in ("difference", "ci_low", "ci_high", "ratio", "p")]
        np.testing.assert_allclose(found, expect(own, base, row["paired"] == "true"), rtol=1e-6)

    p = np.array([float(row["p"]) for row in rows])
    holm = [min(1, max((p >= other).sum() * other for other in p if other <= own)) for own in p]
    np.testing.assert_allclose([float(row["p_holm"]) for row in rows], holm, rtol=1e-9)
    print(len(rows), *sorted({row["paired"] for row in rows}))


if __name__ == "__main__":
    main(*sys.argv[1:])

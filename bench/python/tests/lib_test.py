"""weir.lib against closed forms, brute force and the program."""
import copy
import ctypes
import io
import os
import pickle
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import weir
from weir import lib, program

VALUES = np.random.default_rng(1).gamma(2, 50, 5000)


def test_defaults_come_from_the_library():
    listed = program.call(["list", "law_zaniolo"])
    slot = lib.describe("method", "law_zaniolo")["slot"]
    assert f"default {slot.default})" in " ".join(listed.split()) and slot.min == 2
    assert lib.describe("method", "adaptive")["loss"].choices == ["absolute", "relative"]
    assert {"raw", "adaptive"} <= lib.components("method").keys()


@pytest.mark.parametrize("name", lib.components("shedder"))
def test_every_shedder_is_unbiased_and_counts_what_it_drops(name):
    fixed_size = "pane_tuples" in lib.describe("shedder", name)
    options = {"seed": 2**64 - 1, **({"pane_tuples": 500} if fixed_size else {})}
    estimator, pane, totals = lib.Estimator("sum", "raw"), VALUES[:500], []
    for trial in range(200):
        shedder = lib.Shedder(name, trial=trial, **options)
        shedder.shed(pane[::-1], 0.13)
        kept = shedder.shed(pane, 0.13)
        assert len(kept.values) + kept.dropped == len(pane)
        np.testing.assert_array_equal(kept.values, pane[kept.positions])
        totals.append(estimator.update(kept).estimate)
        chances = kept.rate if kept.chances is None else kept.chances
        assert totals[-1] == pytest.approx(np.sum(kept.values / chances))
    assert abs(np.mean(totals) - pane.sum()) <= 4 * stats.sem(totals) + 1e-6


def test_an_estimator_gives_the_programs_answers_even_across_a_pickle(tmp_path):
    panes = VALUES.reshape(50, 100)
    pd.DataFrame({"time": np.arange(5000) // 100, "value": VALUES}).to_csv(tmp_path / "a.csv")
    options = ["--query=avg", "--window=2s", "--slide=1s", "--rate=0.2"]
    printed = pd.read_csv(io.StringIO(program.call(["estimate", tmp_path / "a.csv", *options])))
    estimator, answers = lib.Estimator("avg", panes=2), []
    for pane in panes:
        estimator.add(pane[:30], 0.2)
        estimator = pickle.loads(pickle.dumps(estimator))
        answers.append(estimator.update(pane[30:], 0.2))
    assert answers[0] is None
    np.testing.assert_allclose([each.estimate for each in answers[1:]], printed.estimate, 1e-9)
    np.testing.assert_allclose([each.low for each in answers[1:]], printed.low, 1e-9)


def test_several_outputs_are_arrays():
    answer = lib.Estimator({"type": "quantile", "q": [0.1, 0.9]}).update(VALUES, 1)
    np.testing.assert_array_equal(answer.estimate, np.sort(VALUES)[[500, 4500]])


def test_bounds_follow_their_formulas():
    sample = VALUES[:200]
    width = stats.norm.isf(0.05) * np.sqrt(np.sum(sample**2) * 0.9) / 0.1
    assert lib.bound(sample, 0.1, delta=0.1) == pytest.approx(
        (sample.sum() / 0.1 - width, sample.sum() / 0.1 + width, False))
    for query, exact in ("sum", VALUES.sum()), ("avg", VALUES.mean()), ("count", 5000), \
            ("median", np.median(VALUES)):
        options = {"query": query, "type": "gaffke" if query in ("sum", "avg") else "binomial",
                   "min": 0, "max": 1000, "delta": 1e-6}
        low, high, guaranteed = lib.bound(lib.Shedder().shed(VALUES, 0.1), **options)
        assert exact / 2 < low < exact < high < exact * 2 and guaranteed
        assert not lib.bound(lib.Shedder("systematic").shed(VALUES, 0.1), **options).guaranteed


def test_sketches_merge_and_pickle():
    keys = np.random.default_rng(2).integers(-300, 300, len(VALUES))
    halves = [lib.Sketch("f2", "exact", predicate="at_least") for _ in range(2)]
    for first, half in enumerate(halves):
        half.update(keys[first::2], VALUES[first::2])
    whole = copy.deepcopy(halves[0])
    whole.merge(lib.Sketch.load(halves[1].save()))
    assert whole.query(150).estimate == (pd.Series(keys[VALUES >= 150]).value_counts()**2).sum()
    assert halves[0].query(150).estimate < whole.query(150).estimate and whole.nbytes > 0
    with pytest.raises(weir.WeirError):
        lib.Sketch.load(whole.save()[:-1])
    with pytest.raises(weir.WeirError, match="predicate"):
        whole.merge(lib.Sketch("f2", "exact"))


def test_ranges_and_heavy_hitters():
    between = lib.Sketch("count", "exact", predicate="between")
    between.update(None, VALUES)
    assert between.between(50, 80).estimate == ((VALUES >= 50) & (VALUES <= 80)).sum()
    heavy = lib.Sketch({"type": "heavy_hitters", "share": 0.3}, "exact")
    heavy.update(["a", "a", "a", 8, 9, 9], [1, 1, 1, 1, 1, 5])
    found = heavy.heavy_hitters(2)
    assert [(each.key, each.share) for each in found] == [(lib.key_code("a"), 0.6)]
    assert lib.key_code("a") == 0x2f42665b399ef840
    assert weir.__version__ in program.call(["--version"])


def test_text_keys_and_large_integers_stay_exact():
    times = 1_700_000_000_000_000_000 + np.arange(200)
    sketch = lib.Sketch("f0", "exact", value_type="int")
    sketch.update([f"host {i // 2}" for i in range(200)], times)
    assert sketch.query(int(times[9])).estimate == 5
    for unfit in (lambda: lib.Sketch("f0", "exact").update(times, times),
                  lambda: sketch.update([1], [0.5]), lambda: sketch.query(2**63)):
        with pytest.raises(ValueError, match="value_type"):
            unfit()


@pytest.mark.parametrize("mistake, message", [
    (lambda: lib.Estimator("sum", {"type": "law_zaniolo", "slot": 1}), "slot is 1"),
    (lambda: lib.Estimator("quantile"), "needs q"),
    (lambda: lib.Estimator().add([1.0], 2), "rate"),
    (lambda: lib.Estimator().add([1.0]), "with their rate"),
    (lambda: lib.Estimator().add(np.ones((3, 2)), 1), "takes 1"),
    (lambda: lib.Kept(VALUES, 0.5, chances=VALUES[:3]), "as many chances"),
    (lambda: lib.Sketch("f0", "grid").update([1, 2], [1.0]), "one length"),
    (lambda: lib.Sketch("f0", "grid").update([np.nan], [1.0]), "a key is"),
    (lambda: pickle.dumps(lib.Shedder()), "cannot be pickled"),
])
def test_a_mistake_is_an_exception(mistake, message):
    with pytest.raises((weir.WeirError, ValueError, TypeError), match=message):
        mistake()


def test_no_call_of_the_library_crashes_on_null():
    """Each function of the headers, with every pointer NULL and every number 1."""
    headers = Path(__file__).parents[3] / "core/include"
    declared = subprocess.check_output(["cc", "-E", "-P", "-I", headers, headers / "weir/weir.h"])
    calls = re.findall(r"(weir_status|\S+) \*?(weir_\w+)\(([^;]*)\);", declared.decode())
    assert len(calls) > 100
    if (child := os.fork()) == 0:
        for result, name, parameters in calls:
            os.write(2, f"{name}\n".encode())
            arguments = [None if "*" in each else ctypes.c_double(1) if "double" in each else 1
                         for each in parameters.split(",")]
            status = getattr(lib.native.library(), name)(*arguments)
            if result == "weir_status" and status != 1:
                os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0, "the last call on standard error is at fault"

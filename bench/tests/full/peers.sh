#!/usr/bin/env bash
# Runs the plug-ins that wrap Apache DataSketches and River, and checks their answers. The peers come
# from $WEIR_PEERS_PYTHON, or else from conda-forge.
set -euo pipefail
if [ -z "${WEIR_PEERS_PYTHON:-}" ]; then
    WEIR_PEERS_PYTHON=$WEIR_BUILD/peers/bin/python
    [ -x "$WEIR_PEERS_PYTHON" ] ||
        micromamba create -q -y -p "$WEIR_BUILD/peers" -c conda-forge python=3.11 numpy datasketches river ||
        { echo "the peers need micromamba, or WEIR_PEERS_PYTHON" && exit 77; }
fi
examples=$PWD/configs/plugins
cd "$SCRATCH"
for plugin in hll_bins river_adwin; do
    WEIR_PYTHON=$WEIR_PEERS_PYTHON weir check-plugin "$examples/$plugin.py" >log
done
for study in methods sketches; do
    WEIR_PYTHON=$WEIR_PEERS_PYTHON weir run "plugins/$study" --quick >log 2>&1
    [ -s "plots/$study/error.pdf" ]
done

PYTHONPATH=$examples/../../bench/python "$WEIR_PYTHON" -B - <<'PYTHON'
import numpy as np
import weir

methods = weir.load("results/methods.h5")
steady = methods.select(method="river_adwin", drift="none", metric="error_ratio")
# The mean of n raw answers errs by their noise over root n, and by the window's own Poisson spread.
rates, windows = steady.rate.to_numpy()[:, None], np.arange(1, 601)
expected = np.sqrt((rates + 1 / windows) / (1 - rates)).mean(1)
assert len(steady) == 3 and (abs(steady["mean"] - expected) < steady.ci_high - steady.ci_low).all(), steady
# ADWIN looks for a change at every 32nd value.
answers = weir.select(methods["answers"], method="river_adwin", drift="step", rate=0.2)
assert answers.alarm[300:364].any()

# At a bin's edge the error is HLL's own, whose standard error at lg_k 11 is 2.3%.
broad = weir.select(weir.load("results/sketches.h5")["answers"], method="hll_bins", threshold=30)
assert len(broad) == 4 and (abs(broad.estimate / broad.exact - 1) < 4 * 0.023).all(), broad
PYTHON

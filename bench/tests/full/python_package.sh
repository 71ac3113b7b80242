#!/usr/bin/env bash
# Installs the last commit's Python package from a wheel and from a git URL, each into a fresh
# environment, removes the sources, and uses it. NumPy and pandas are Debian's.
set -euo pipefail
PATH=${PATH#"$WEIR_BUILD:"}
python=$WEIR_PYTHON
unset MAKEFLAGS WEIR_BUILD WEIR_PYTHON PYTHONPATH
git clone -q . "$SCRATCH/clone"
cd "$SCRATCH"
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels PIP_QUIET=1 CFLAGS=-O1
for way in wheel git; do
    "$python" -m venv --system-site-packages "$way"
done
wheel/bin/pip wheel --no-deps -w built clone/bench/python
# Debian's h5py goes by another name, under which pip does not know it.
wheel/bin/pip install --no-deps built/weir-*.whl
git/bin/pip install --no-deps "git+file://$SCRATCH/clone#subdirectory=bench/python"
rm -rf clone built

cat >use.py <<'PYTHON'
import numpy as np, pandas as pd, weir
from IPython.core.formatters import DisplayFormatter

class Doubled(weir.Method):
    name = "doubled"
    def update(self, window):
        return 2 * window.raw, None

frame = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=600, freq="s"), "size": 3.0})
result = weir.run({"kind": "shedding", "source": {"value": "size"}, "window": {"time": "1m"},
                   "query": "sum", "methods": ["raw", Doubled], "sweep": {"rate": [0.3, 0.6]}}, frame)
answers = result["answers"]
assert (answers.exact == 180).all()
assert answers[answers.method == "doubled"].estimate.sum() == 2 * answers[answers.method == "raw"].estimate.sum()
figures = result.plot("error")
assert "image/png" in DisplayFormatter().format(figures["error"])[0]
assert "text/html" in DisplayFormatter().format(figures)[0]
assert weir.lib.Estimator().update(np.ones(5), 1).estimate == 5
PYTHON
for way in wheel git; do
    "$way/bin/python" -W ignore use.py
    "$way/bin/weir" plan examples/first >log
    [ "$("$way/bin/pip" check | grep '^weir ' | grep -cv h5py)" = 0 ]
    [ -e "$(echo "$way"/lib/python3*/site-packages/weir/py.typed)" ]
done

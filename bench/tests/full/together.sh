#!/usr/bin/env bash
# Shedders, plug-ins, a filter and groups in one sweep. Threads, shards, reuse and kills must all give
# the result of a plain run, and the plug-ins' groups must be right.
set -euo pipefail
cd "$SCRATCH"
cat >mine.py <<'PYTHON'
import os, time
import numpy as np
import weir

class Larger(weir.Shedder):
    name = "larger"
    def start(self, setting):
        self.random = np.random.default_rng(setting.seed)
    def shed(self, pane):
        chances = np.minimum(pane.rate * (0.5 + pane.values / 200), 1)
        kept = self.random.random(len(chances)) < chances
        return kept, chances[kept]

class Added(weir.Method):
    name = "added"
    needs_samples = True
    def update(self, window):
        time.sleep(float(os.environ.get("PAUSE", 0)))
        return np.array([(one.values / one.chances).sum() for one in window.samples]), window.variance
PYTHON
cat >sweep.yaml <<'YAML'
kind: shedding
plugins: [mine.py]
trials: 6
source:
  generate:
    duration: 120s
    arrivals: {type: poisson, per_second: 400}
    values: {type: gamma, shape: 2, scale: 50}
    keys: {type: zipf, n: 12}
window: {time: 2s, slide: 1s}
query: sum
filter: value > 30
group_by: key
methods: [raw, added, {type: adaptive, counted: true}]
sweep: {rate: [0.1, 1], shedder: [blocks, varopt, larger]}
YAML
sweep() { weir run sweep.yaml --no-plots "$@" >>log 2>&1 || { tail log && exit 1; }; }

sweep -j 1 -o plain.h5
for name in answers errors bounds; do weir table plain.h5 $name --format csv >$name.csv; done
"$WEIR_PYTHON" - <<'PYTHON'
import pandas as pd
answers, errors, bounds = (pd.read_csv(f"{name}.csv") for name in ("answers", "errors", "bounds"))
assert errors[errors.rate == 1].query("shedder != 'larger' and shedder != 'varopt'").mae.max() < 1e-6
# `added` works out raw's total, so its groups add up to raw's, however it divides them.
totals = answers.groupby(["shedder", "rate", "start", "method"]).estimate.sum().unstack()
assert ((totals.added / totals.raw - 1).abs() < 1e-9).all()
shed = errors[errors.rate < 1].groupby(["shedder", "method"]).mean(numeric_only=True)
assert len(shed) == 9 and (shed.bias.abs() < 0.1 * shed.rmse).all(), shed.bias
assert (shed.error_ratio.drop("raw", level=1) < 0.7).all(), shed.error_ratio
assert bounds.query("method != 'raw'").groupby(["shedder", "rate", "method"]).coverage.mean().min() > 0.9
PYTHON

for shard in 0 1 2; do sweep -j 2 --shard $shard/3 -o shard-$shard.h5; done
weir merge shard-?.h5 -o merged.h5 >>log 2>&1
weir diff merged.h5 plain.h5

sweep -o grown.h5 trials=2 'methods=[raw, added]' 'sweep.shedder=[larger]'
sweep -o grown.h5
weir diff grown.h5 plain.h5

# Each run is slowed, and killed as soon as it has saved one more part.
parts() { (find killed.h5.parts -name 'part-*.h5' 2>/dev/null || true) | wc -l; }
for _ in 1 2; do
    saved=$(parts)
    PAUSE=0.003 weir run sweep.yaml --no-plots -j 1 -o killed.h5 >>log 2>&1 &
    until [ "$(parts)" -gt "$saved" ]; do kill -0 $! && sleep 0.02 || exit 1; done
    kill -KILL $!
    wait $! 2>/dev/null || [ $? = 137 ]
done
: >log
sweep -o killed.h5
grep resuming log
weir diff killed.h5 plain.h5
echo "the same result from shards, from reuse, and after two kills"

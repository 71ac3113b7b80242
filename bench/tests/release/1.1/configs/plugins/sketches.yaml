# needs a Python with Apache DataSketches, named by WEIR_PYTHON
kind: correlated
title: Bins of DataSketches' HLL beside weir's sketches
note: Synthetic stream
plugins: [hll_bins.py]
trials: 20
source:
  generate:
    tuples: 5e5
    keys: {type: uniform, n: 200000}
    values: {type: lognormal, mu: 0, sigma: 1}
query: f0
methods: [grid, hll_bins]
thresholds: [0.1, 0.3, 1, 3, 10, 30]
answers: all
sweep: {epsilon: 0.05, delta: 0.05}
figures:
  error: {title: Error by threshold, from: answers, x: threshold, y: relative_error, series: method, logx: true}
  memory: {title: Memory, type: bars, x: epsilon, y: bytes, series: method}
quick: {trials: 4, source.generate.tuples: 5e4}

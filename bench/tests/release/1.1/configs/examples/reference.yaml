# The sweep that `make speed` times beside NumPy and Numba.
kind: shedding
title: The reference sweep
note: Synthetic stream
trials: 200
source:
  generate:
    tuples: 1e6
    values: {type: lognormal, mu: 0, sigma: 1}
window: {tuples: 1000}
query: sum
methods: [raw, law_zaniolo]
bounds: [clt, hoeffding]
sweep:
  rate: [0.01, 0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5]
  delta: [0.05, 0.01, 0.1]
quick: {trials: 8}

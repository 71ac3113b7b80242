# Ranges with two ends, which hold a half, a tenth or a hundredth of the tuples. No sketch promises a
# relative error here: the intervals hold the truth, and widen as the range narrows.
kind: correlated
title: Ranges with two ends
note: Synthetic stream, Zipf keys
trials: 50
predicate: between
source:
  generate:
    tuples: 2e5
    keys: {type: zipf, n: 500000, exponent: 1}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
sweep:
  case:
    count: {query: count, methods: [tree, bins]}
    f0: {query: f0, methods: [bins]}
    f2: {query: f2, methods: [tree, block_tree, bins]}
  thresholds:
    a half: [0..5e5, 2.5e5..7.5e5, 5e5..1e6]
    a tenth: [1e5..2e5, 4.5e5..5.5e5, 8e5..9e5]
    a hundredth: [1e5..1.1e5, 5e5..5.1e5, 8.9e5..9e5]
  epsilon: 0.1
  delta: 0.1
figures:
  width: {x: thresholds, y: half_width, series: method, facet: case, logy: true,
          xlabel: share of the tuples in the range, title: Width of the intervals}
tables:
  ranges: {rows: [case, thresholds, method], y: [coverage, half_width, mre, doubtful]}
quick: {trials: 4, source.generate.tuples: 3e4}

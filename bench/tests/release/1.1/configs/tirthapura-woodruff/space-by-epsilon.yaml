# After Tirthapura and Woodruff's slide "Correlated F2, space versus epsilon, 40 M elements", beside
# exact storage. The slides give no byte counts, so none is shown as published.
kind: correlated
title: Memory against accuracy
note: Synthetic stream on 500,000 uniform keys
trials: 1
source:
  generate:
    tuples: 4e7
    keys: {type: uniform, n: 500000}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
answers: none
sweep:
  query: [f2, f0]
  epsilon: [0.1, 0.15, 0.2, 0.25]
  delta: 0.1
figures:
  space: {x: epsilon, y: bytes, series: method, facet: query, logy: true,
          title: Memory against accuracy}
tables:
  space: {rows: [query, epsilon, method], y: [bytes, bytes_peak, mre, exceed]}
quick: {source.generate.tuples: 2e5}

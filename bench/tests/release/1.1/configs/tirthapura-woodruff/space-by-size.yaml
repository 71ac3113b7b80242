# After Tirthapura and Woodruff's slide "Correlated F2, epsilon = 0.2, delta = 0.1": memory as the
# stream grows, beside exact storage. The slides give no byte counts, so none is shown as published.
kind: correlated
title: Memory against the size of the stream
note: Synthetic stream on 500,000 keys
trials: 1
source:
  generate:
    values: {type: uniform, min: 0, max: 1e6, integer: true}
answers: none
sweep:
  query: [f2, f0]
  source.generate.keys:
    uniform: {type: uniform, n: 500000}
    zipf: {type: zipf, n: 500000, exponent: 1}
  source.generate.tuples: [1e4, 1e5, 1e6, 1e7, 4e7]
  epsilon: 0.2
  delta: 0.1
figures:
  space: {x: source.generate.tuples, y: bytes, series: method, facet: [query, source.generate.keys],
          logx: true, logy: true, xlabel: tuples, title: Memory as the stream grows}
tables:
  space: {rows: [query, source.generate.keys, source.generate.tuples, method],
          y: [bytes, bytes_peak, mre]}
quick: {source.generate.tuples: [1e3, 1e4, 1e5, 3e5]}

# The smallest sketches of F0 and F2, beside those that they come from and the obvious baseline: a
# sketch for each of 32 equal ranges of the values. `bins` serves broad selections, and fails narrow ones.
kind: correlated
title: Small sketches and the obvious baseline
note: Synthetic stream on 500,000 uniform keys
trials: 50
source:
  generate:
    tuples: 5e5
    keys: {type: uniform, n: 500000}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
sweep:
  case:
    f0: {query: f0, methods: [ads, grid, coded_grid, bins]}
    f2: {query: f2, methods: [tree, block_tree, bins]}
  epsilon: [0.1, 0.15, 0.2]
  delta: 0.1
figures:
  space: {x: epsilon, y: bytes, series: method, facet: case, logy: true, title: Memory against accuracy}
  time: {x: epsilon, y: ns_per_tuple, series: method, facet: case, logy: true, title: Update time}
  failures: {x: epsilon, y: exceed, series: method, facet: case, reference: delta,
             title: Failures against the promise}
  by_selection: {from: answers, x: tuples, y: relative_error, series: method, facet: case,
                 where: {epsilon: 0.1}, reference: epsilon, logx: true, title: Error in the first trial}
tables:
  costs: {rows: [case, epsilon, method], y: [bytes, bytes_peak, ns_per_tuple, exceed, doubtful]}
quick: {trials: 30, source.generate.tuples: 2e4, epsilon: [0.1, 0.2]}

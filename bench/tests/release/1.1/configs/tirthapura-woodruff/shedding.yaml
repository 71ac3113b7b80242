# Both papers at once: correlated aggregates of a stream that is load-shed before it is sketched.
# `exact` stores the survivors, so its error is the shedding's alone. On uniform keys few repeats
# survive, and F2 multiplies the sketch's error.
kind: correlated
title: Correlated aggregates under load shedding
note: Synthetic stream on 500,000 keys
trials: 50
source:
  generate:
    tuples: 1e6
    keys: {type: zipf, n: 500000, exponent: 1}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
thresholds: [1e5, 2.5e5, 5e5, 1e6]
methods: [exact, tree]
answers: none
sweep:
  case:
    count: {query: count}
    f2 of zipf keys: {query: f2}
    f2 of uniform keys: {query: f2, source.generate.keys: {type: uniform, n: 500000}}
  rate: [0.01, 0.03, 0.1, 0.3, 0.9]
  epsilon: 0.1
  delta: 0.1
figures:
  error: {x: rate, y: mre, series: method, facet: case, logx: true, logy: true,
          title: Error under shedding}
tables:
  intervals: {rows: [case, rate, method], y: coverage, percent: true, digits: 3}
quick: {trials: 5, source.generate.tuples: 2e5}

# How often an answer is off by more than epsilon, against the delta that was asked for. The answers
# of one seed tend to fail together, so it takes many trials.
kind: correlated
title: Failures against the promise
note: Synthetic stream, Zipf keys
trials: 400
source:
  generate:
    tuples: 5e4
    keys: {type: zipf, n: 500000, exponent: 1}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
answers: none
sweep:
  case:
    f2: {query: f2, methods: [multilevel, tree]}
    f0: {query: f0, methods: [multilevel, ads, grid]}
  delta: [0.03, 0.05, 0.1, 0.2]
  epsilon: 0.2
figures:
  failures: {x: delta, y: exceed, series: method, facet: case, reference: delta,
             title: Failures against the promise}
tables:
  failures: {rows: [case, method], columns: delta, y: exceed, percent: true}
quick: {trials: 20, source.generate.tuples: 4000, delta: [0.05, 0.1, 0.2]}

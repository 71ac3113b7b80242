# Quantiles of the relative error over the seeds, at each threshold. The promise is that the 0.9
# quantile stays under epsilon.
kind: correlated
title: Error at each threshold
note: Synthetic stream, Zipf keys
trials: 200
source:
  generate:
    tuples: 2e5
    keys: {type: zipf, n: 500000, exponent: 1}
    values: {type: uniform, min: 1, max: 1e6, integer: true}
answers: all
sweep:
  case:
    f2: {query: f2, methods: [multilevel, tree]}
    f0: {query: f0, methods: [multilevel, ads, grid]}
  epsilon: 0.2
  delta: 0.1
figures:
  f2: {type: quantiles, from: answers, x: threshold, y: relative_error, facet: method,
       where: {case: f2}, reference: epsilon, logx: true, title: Error of F2 over the seeds}
  f0: {type: quantiles, from: answers, x: threshold, y: relative_error, facet: method,
       where: {case: f0}, reference: epsilon, logx: true, title: Error of F0 over the seeds}
quick: {trials: 30, source.generate.tuples: 2e4}

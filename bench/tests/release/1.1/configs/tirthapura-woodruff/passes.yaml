# Tirthapura and Woodruff prove that with deletions, t passes over Y values need memory of about
# Y^(1/t). This shows the shape from above, which illustrates the bound and cannot prove it. Every
# value is scored as a threshold.
kind: deletions
title: Memory against passes, with deletions
note: Synthetic stream, Zipf keys, a third of the tuples deletions
trials: 5
source:
  generate:
    tuples: 9e5
    keys: {type: zipf, n: 500000, exponent: 1}
    values: {type: uniform, min: 0, integer: true}
    deletions: 0.333
thresholds: all
answers: none
sweep:
  source.generate.values.max: [4095, 65535]
  passes: [1, 2, 4, 8, 16]
  epsilon: 0.2
  delta: 0.1
figures:
  space: {x: passes, y: bytes_peak, series: method, facet: source.generate.values.max,
          where: {method: [multipass, exact, one_threshold]}, logx: true, logy: true,
          title: Memory against passes}
  worst: {x: passes, y: max_error, series: method, facet: source.generate.values.max,
          where: {method: [multipass, one_pass]}, logx: true, logy: true, reference: epsilon,
          title: Worst error at equal memory}
tables:
  passes: {rows: [source.generate.values.max, passes, method], y: [bytes_peak, max_error, exceed]}
quick: {trials: 4, source.generate.tuples: 1e5, source.generate.values.max: [255, 4095]}

# Which bound should report the error of a sum? Width against coverage, from the sample alone. The
# best lie at the left end of the line at 95%.
kind: shedding
title: Width against coverage, for every bound on a sum
note: Synthetic streams; 2000 tuples a window, so 20 or 100 are kept
trials: 24
source: {generate: {tuples: 5e5}}
window: {tuples: 2000}
query: sum
methods: [raw]
bounds:
  [clt, bootstrap, skew, gaffke, {type: gaffke, counted: true, label: gaffke counted}, range, hoeffding,
   chebyshev, bernstein, kearns_saul]
costs: false
answers: none
sweep:
  case:
    light: {source.generate.values: {type: gamma, shape: 2, scale: 50}}
    packets:
      source.generate.values:
        type: mixture
        components: [{type: constant, value: 40}, {type: constant, value: 1500}]
        weights: [9, 1]
    heavy: {source.generate.values: {type: lognormal, mu: 0, sigma: 1.5}}
  rate: [0.01, 0.05]
figures:
  choice:
    {title: Width against coverage, x: half_width, y: coverage, series: bound, facet: [rate, case],
     where: {moments: sample}, reference: 1 - delta, logx: true}
tables:
  bounds: {rows: [case, rate, bound], y: coverage, percent: true, digits: 3,
           where: {moments: sample}}
quick: {trials: 8, source.generate.tuples: 6e4}

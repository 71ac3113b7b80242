# Which bound can be trusted? The width and coverage of each, on tails from light to heavy.
kind: shedding
title: Width and coverage of six bounds
note: Synthetic streams; 2000 tuples a window
trials: 40
source:
  generate:
    duration: 500s
    arrivals: {type: poisson, per_second: 2000}
window: {time: 1s}
query: sum
methods: [raw]
bounds: [clt, hoeffding, chebyshev, bernstein, kearns_saul, range]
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
    lognormal: {source.generate.values: {type: lognormal, mu: 0, sigma: 1.5}}
    pareto: {source.generate.values: {type: pareto, shape: 1.2, min: 1}}
  drift:
    steady: []
    drifting:
      - {type: jumps, target: values, probability: 0.05, sigma: 0.5}
      - {type: season, target: arrivals, period: 50s, amplitude: 0.5}
  rate: [0.0005, 0.001, 0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.5]
  delta: [0.01, 0.02, 0.05, 0.1, 0.2]
figures:
  width:
    {title: Width given the exact moments, x: rate, y: half_width, series: bound, facet: case,
     where: {moments: exact, drift: steady, delta: 0.05}, logx: true, logy: true}
  width_by_delta:
    {title: Width from the sample, x: delta, y: half_width, series: bound, facet: [drift, case],
     where: {moments: sample, rate: 0.04}, logx: true, logy: true}
  coverage:
    {title: Coverage from the sample, x: rate, y: coverage, series: bound, facet: [drift, case],
     where: {moments: sample, delta: 0.05}, reference: 1 - delta, logx: true}
  coverage_by_delta:
    {title: Coverage against delta, x: delta, y: coverage, series: bound, facet: [moments, case],
     where: {drift: steady, rate: 0.04}, reference: 1 - delta}
  clt:
    {title: Where the CLT covers less than it says, type: heatmap, x: rate, y: case, value: coverage,
     facet: [moments, drift], where: {bound: clt, delta: 0.05}, reference: 1 - delta, percent: true}
tables:
  bounds:
    {rows: [case, rate, bound, moments], y: coverage, percent: true, digits: 3,
     where: {drift: steady, delta: 0.05, rate: [0.002, 0.04]}}
quick: {trials: 8, source.generate.duration: 100s}

# Streams chosen to be hard for adaptive: where it is no help, and where its interval is too short.
kind: shedding
title: The limits of the adaptive method
note: Synthetic streams
trials: 40
source:
  generate:
    duration: 1000s
    arrivals: {type: poisson, per_second: 500}
    values: {type: gamma, shape: 2, scale: 50}
    per_trial: true
window: {time: 1s}
query: sum
methods: [raw, adaptive]
bounds: [clt]
answers: none
costs: false
sweep:
  rate: [0.002, 0.02, 0.2]
  case:
    no pattern:
      drift:
        - {type: jumps, target: arrivals, probability: 1, sigma: 0.9}
        - {type: jumps, target: values, probability: 1, sigma: 0.9}
    heavy tail:
      source.generate.values: {type: pareto, shape: 1.2, min: 1}
    heavy and fast:
      source.generate.values: {type: lognormal, mu: 0, sigma: 1.5}
      drift: [{type: season, target: values, period: 10s, amplitude: 0.8}]
    signed:
      source.generate.values: {type: normal, mean: 100, sd: 100}
      drift: [{type: step, at: 500s, factor: 0.001}]
    tied median:
      query: median
      source.generate.values:
        type: mixture
        components: [{type: constant, value: 40}, {type: constant, value: 1500}]
        weights: [6, 4]
    far quantile:
      query: {type: quantile, q: 0.99}
    blurred clusters:
      query: {type: kmeans, k: 2}
figures:
  error: {title: Error against that of the raw answer, x: rate, y: error_ratio, series: method,
          facet: [case, output], columns: 4, reference: 1, logx: true, where: {method: adaptive}}
  coverage: {title: Coverage of 95% intervals, x: rate, y: coverage, series: method,
             facet: [case, output], columns: 4, where: {moments: sample}, reference: 1 - delta,
             logx: true}
tables:
  limits: {rows: [case, output, rate, method], y: [error_ratio, improvement, coverage],
           where: {moments: sample}, digits: 2, bound_columns: false}
quick: {trials: 4}

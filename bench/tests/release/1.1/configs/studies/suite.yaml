# Nine kinds of stream at four rates. A window has about 2000 gamma values unless a case says
# otherwise, and each trial has a stream of its own. The first windows count like any other.
kind: shedding
title: The methods on nine kinds of stream
note: Synthetic streams
trials: 20
source:
  generate:
    duration: 1000s
    arrivals: {type: poisson, per_second: 2000}
    values: {type: gamma, shape: 2, scale: 50}
    per_trial: true
window: {time: 1s}
query: sum
methods: [raw, law_zaniolo, adaptive]
bounds: [clt]
answers: none
costs: false
sweep:
  rate: [0.01, 0.04, 0.2, 0.5]
  case:
    steady: {}
    drift:
      drift:
        - {type: ar1, target: arrivals, coefficient: 0.99, sigma: 0.01}
        - {type: ar1, target: values, coefficient: 0.99, sigma: 0.01}
    steps:
      drift: [{type: jumps, target: values, probability: 0.01, sigma: 0.3}]
    jumpy:
      drift:
        - {type: jumps, target: arrivals, probability: 0.2, sigma: 0.5}
        - {type: jumps, target: values, probability: 0.2, sigma: 0.5}
    season:
      drift: [{type: season, target: arrivals, period: 50s, amplitude: 0.5}]
    wild:
      drift:
        - {type: jumps, target: arrivals, probability: 1, sigma: 0.7}
        - {type: jumps, target: values, probability: 1, sigma: 0.7}
    bursty:
      source.generate.values: {type: lognormal, mu: 3.48, sigma: 1.5}
      drift: [{type: bursts, target: arrivals, factor: 5, up: 0.03, down: 0.3}]
    varrate:
      drift:
        - {type: ar1, target: arrivals, coefficient: 0.99, sigma: 0.01}
        - {type: jumps, target: values, probability: 0.01, sigma: 0.3}
        - {type: jumps, target: rate, probability: 1, spread: 4}
    tiny:
      source.generate.arrivals.per_second: 100
      source.generate.values: {type: exponential, mean: 100}
      drift: [{type: ar1, target: arrivals, coefficient: 0.99, sigma: 0.02}]
figures:
  error: {title: Error against that of the raw answer, x: rate, y: error_ratio, series: method,
          facet: case, reference: 1, logx: true, where: {method: [law_zaniolo, adaptive]}}
  coverage: {title: Coverage of 95% intervals, x: rate, y: coverage, series: method, facet: case,
             where: {moments: sample}, reference: 1 - delta, logx: true}
tables:
  error_table: {rows: [case, method], columns: rate, y: error_ratio,
                where: {method: [law_zaniolo, adaptive]}}
quick: {trials: 4, source.generate.duration: 300s}

# The streams of suite.yaml under four shedders, with and without their count and history. Those that
# read values are left to shedders.yaml, as they could add up these plain totals exactly.
kind: shedding
title: Shedders by methods on nine kinds of stream
note: Synthetic streams
trials: 20
source:
  generate:
    duration: 500s
    arrivals: {type: poisson, per_second: 2000}
    values: {type: gamma, shape: 2, scale: 50}
window: {time: 1s}
query: sum
methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true}]
bounds: [clt]
answers: none
costs: false
sweep:
  rate: 0.04
  shedder: [bernoulli, systematic, blocks, reservoir]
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
  error: {title: Error over that of bernoulli with raw, type: bars, x: shedder, y: mae,
          series: method, facet: case, relative_to: {shedder: bernoulli, method: raw}}
tables:
  error_table: {rows: [case, shedder], columns: method, y: mae,
                relative_to: {shedder: bernoulli, method: raw}}
quick: {trials: 8, source.generate.duration: 150s}

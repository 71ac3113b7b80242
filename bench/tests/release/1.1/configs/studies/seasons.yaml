# What a season is worth, when its period is given, found, or given wrongly. It lasts 24 windows.
kind: shedding
title: The adaptive method on streams with a season
note: Synthetic streams
trials: 20
source:
  generate:
    duration: 1000s
    arrivals: {type: poisson, per_second: 500}
    values: {type: gamma, shape: 2, scale: 50}
    per_trial: true
window: {time: 1s}
query: sum
methods:
  - raw
  - adaptive
  - {type: adaptive, label: period 24, period: 24}
  - {type: adaptive, label: period 17, period: 17}
  - {type: adaptive, label: auto, period: auto}
  - {type: adaptive, label: counted, counted: true}
  - {type: adaptive, label: counted auto, counted: true, period: auto}
bounds: [clt]
answers: none
costs: false
sweep:
  rate: [0.01, 0.04, 0.2]
  case:
    no season: {}
    arrivals:
      drift: [{type: season, target: arrivals, period: 24s, amplitude: 0.8}]
    values:
      drift: [{type: season, target: values, period: 24s, amplitude: 0.8}]
    both, with drift:
      drift:
        - {type: season, target: arrivals, period: 24s, amplitude: 0.8}
        - {type: season, target: values, period: 24s, amplitude: 0.4}
        - {type: ar1, target: arrivals, coefficient: 0.99, sigma: 0.02}
figures:
  error: {title: Error against that of the raw answer, type: bars, x: rate, y: error_ratio,
          series: method, facet: case, reference: 1}
tables:
  seasons: {rows: [case, method], columns: rate, y: error_ratio}
quick: {trials: 4, source.generate.duration: 400s}

# Streams that mislead a method that uses history: seven hazards, each on four kinds of value. Every
# trial has a stream of its own.
kind: shedding
title: The adaptive method on hostile streams
note: Synthetic streams
trials: 40
source:
  generate:
    duration: 200s
    arrivals: {type: poisson, per_second: 500}
    values: {type: gamma, shape: 2, scale: 50}
    per_trial: true
window: {time: 1s}
query: sum
methods:
  - raw
  - adaptive
  - {type: adaptive, label: unguarded, guard: false}
  - {type: adaptive, label: relative, loss: relative}
  - {type: adaptive, label: counted, counted: true}
bounds: [clt]
answers: none
costs: false
sweep:
  rate: [0.01, 0.1]
  source.generate.values:
    gamma: {type: gamma, shape: 2, scale: 50}
    lognormal: {type: lognormal, mu: 3.5, sigma: 1.5}
    pareto: {type: pareto, shape: 1.5, min: 30}
    signed: {type: normal, mean: 100, sd: 100}
  case:
    spikes:
      drift: [{type: bursts, factor: 1e6, every: 2ms, up: 0.0002, down: 1}]
    on and off:
      drift: [{type: bursts, target: arrivals, factor: 0.02, up: 0.1, down: 0.2}]
    collapse:
      drift: [{type: step, at: 100s, factor: 0.002}]
    flash crowd:
      drift:
        - {type: step, target: arrivals, at: 60s, factor: 15, duration: 3s}
        - {type: step, target: arrivals, at: 140s, factor: 6, duration: 8s}
    day cycle:
      drift: [{type: season, target: arrivals, period: 40s, amplitude: 0.95}]
    fast swing:
      drift: [{type: season, period: 8s, amplitude: 0.8}]
    wild rates:
      drift:
        - {type: jumps, target: arrivals, probability: 1, sigma: 0.8}
        - {type: jumps, target: rate, probability: 1, spread: 8}
figures:
  error: {title: Error against that of the raw answer, type: bars, x: case, y: error_ratio,
          series: method, facet: source.generate.values, reference: 1,
          where: {rate: 0.01, method: [adaptive, unguarded, relative, counted]}}
  relative_error: {title: Mean relative error against that of the raw answer, x: case, y: mre,
                   series: method, facet: source.generate.values, reference: 1, logy: true,
                   relative_to: {method: raw},
                   where: {rate: 0.01, method: [adaptive, unguarded, relative, counted]}}
tables:
  hostile: {rows: [case, source.generate.values, rate], columns: method, y: error_ratio,
            digits: 2}
  coverage_table: {rows: [case, source.generate.values, rate], columns: method, y: coverage,
                   where: {moments: sample}, percent: true, digits: 2, bound_columns: false}
quick: {trials: 8, source.generate.duration: 160s}

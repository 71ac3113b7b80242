# The seven shedders at equal rates, on a total that a later filter narrows to a fifth of the keys.
# A shedder that reads values could add up a plain total exactly, so that would be no test of it.
kind: shedding
title: Shedders on a filtered sum
note: Synthetic streams
trials: 40
source:
  generate:
    duration: 300s
    arrivals: {type: poisson, per_second: 2000}
    keys: {type: uniform, n: 100}
window: {time: 1s}
filter: key < 20
query: sum
methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true}]
bounds: [clt]
answers: none
sweep:
  rate: [0.01, 0.04]
  shedder: [bernoulli, skips, systematic, blocks, reservoir, by_value, varopt]
  case:
    light tail: {source.generate.values: {type: gamma, shape: 2, scale: 50}}
    heavy tail: {source.generate.values: {type: lognormal, mu: 3.48, sigma: 1.5}}
    heavy tail, bursts:
      source.generate.values: {type: lognormal, mu: 3.48, sigma: 1.5}
      drift: [{type: bursts, target: arrivals, factor: 5, up: 0.03, down: 0.3}]
figures:
  error: {title: Error at rate 0.04 over that of bernoulli with raw, type: bars, x: shedder, y: mae,
          series: method, facet: case, where: {rate: 0.04},
          relative_to: {shedder: bernoulli, method: raw}}
  time: {title: Time by shedder, type: bars, x: shedder, y: ns_per_tuple, series: rate,
         where: {method: raw, case: light tail}}
tables:
  error_table: {rows: [case, shedder], columns: method, y: mae, where: {rate: 0.04},
                relative_to: {shedder: bernoulli, method: raw}}
  kept_table: {rows: [case, shedder], columns: rate, y: kept, where: {method: raw}, digits: 3}
quick: {trials: 8, source.generate.duration: 60s}

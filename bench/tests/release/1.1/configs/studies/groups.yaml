# SUM by group, for 200 groups of very unequal size. A shedder that reads values could add up a plain
# total exactly, so groups are where it must earn its keep.
kind: shedding
title: Sums by group
trials: 20
source:
  generate:
    duration: 300s
    arrivals: {type: poisson, per_second: 2000}
    values: {type: lognormal, sigma: 1.5}
    keys: {type: zipf, n: 200}
window: {time: 1s}
query: sum
group_by: key
methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true}]
answers: none
costs: false
sweep:
  rate: [0.04]
  shedder: [bernoulli, blocks, by_value, varopt]
  drift:
    steady: []
    # Each jump renumbers the keys, so that the large groups are suddenly others.
    come and go: [{type: jumps, target: keys, probability: 0.1, sigma: 0.5}]
figures:
  error: {title: Error over that of bernoulli with raw, type: bars, x: shedder, y: mae,
          series: method, facet: drift, relative_to: {shedder: bernoulli, method: raw}}
  missed: {title: Groups that get no answer, type: bars, x: shedder, y: missed_groups,
           series: method, facet: drift}
  coverage: {title: Coverage of 95% intervals, type: bars, x: shedder, y: coverage, series: method,
             facet: drift, reference: 1 - delta}
tables:
  error_table: {rows: [drift, shedder], columns: method, y: mae,
                relative_to: {shedder: bernoulli, method: raw}}
  coverage_table: {rows: [drift, shedder], columns: method, y: coverage, percent: true,
                   digits: 3, bound_columns: false}
quick: {trials: 4, source.generate.duration: 100s}

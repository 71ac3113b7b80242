# Values that repeat every 5 tuples, as when five sensors report in turn. At rate 0.04 `systematic`
# keeps every 25th tuple, and so sees one sensor for ever; at 0.0417 it keeps every 24th, and sees
# them all in turn.
kind: shedding
title: Shedders on periodic values
note: Synthetic stream
trials: 200
source:
  generate:
    duration: 100s
    arrivals: {type: fixed, per_second: 2000}
    values: {type: uniform, min: 90, max: 110}
window: {time: 1s}
query: sum
methods: [raw, ratio]
bounds: [clt, range]
answers: none
costs: false
sweep:
  rate: [0.04, 0.0416666666666667]
  shedder: [bernoulli, systematic, blocks, reservoir]
  drift: {periodic: [{type: season, target: values, period: 2.5ms, amplitude: 0.9}]}
figures:
  error: {title: Error over that of bernoulli with raw, type: bars, x: shedder, y: mae,
          series: method, facet: rate, relative_to: {shedder: bernoulli, method: raw}}
  coverage: {title: Coverage of 95% intervals, type: bars, x: shedder, y: coverage, series: bound,
             facet: rate, where: {method: raw, moments: sample}, reference: 1 - delta}
tables:
  error_table: {rows: shedder, columns: rate, y: mae, where: {method: raw},
                relative_to: {shedder: bernoulli}}
quick: {trials: 40, source.generate.duration: 30s}

# needs wan-87s.tcp.gz, BC-pAug89-head.TL.gz and nycflights13.csv.gz in datasets/downloads/ (see
# datasets/README.md).
# Shedders by methods on real streams: plain totals, and totals that a later filter narrows. Judge
# `by_value` and `varopt` by the filtered ones only, as they could add up a plain total exactly.
kind: shedding
title: Shedders on real traces
trials: 100
window: {time: 1s}
query: sum
methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true}]
bounds: [clt]
answers: none
costs: false
sweep:
  rate: 0.04
  shedder:
    - bernoulli
    - systematic
    - blocks
    - reservoir
    - by_value
    - {type: by_value, label: plus_mean, plus_mean: true}
    - varopt
  case:
    wan:
      source: &wan {file: ../../datasets/downloads/wan-87s.tcp.gz, value: bytes}
    bellcore:
      source: &bellcore {file: ../../datasets/downloads/BC-pAug89-head.TL.gz, time: 1, value: 2}
    flights:
      source: &flights {file: ../../datasets/downloads/nycflights13.csv.gz, value: distance}
      window: {time: 1d}
    hourly flights: {source: *flights, window: {time: 1h}}
    wan, port 80: {source: *wan, filter: src_port = 80}
    bellcore, short: {source: *bellcore, filter: 2 < 200}
    flights, UA: {source: *flights, window: {time: 1d}, filter: carrier = UA}
figures:
  error: {title: Error over that of bernoulli with raw, type: bars, x: shedder, y: mae,
          series: method, facet: case, relative_to: {shedder: bernoulli, method: raw}}
tables:
  error_table: {rows: [case, shedder], columns: method, y: mae,
                relative_to: {shedder: bernoulli, method: raw}}
quick: {trials: 8}

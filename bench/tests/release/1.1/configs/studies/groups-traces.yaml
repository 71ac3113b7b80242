# needs wan-87s.tcp.gz and nycflights13.csv.gz in datasets/downloads/ (see datasets/README.md).
# Sums by group on real streams: steady groups (flights), and groups that come and go (hosts, ports).
kind: shedding
title: Sums by group on real traces
trials: 40
window: {time: 1s}
query: sum
methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true}]
answers: none
costs: false
sweep:
  rate: 0.04
  shedder: [bernoulli, blocks, by_value, varopt]
  case:
    flights by dest:
      source: {file: ../../datasets/downloads/nycflights13.csv.gz, value: distance}
      window: {time: 1d}
      group_by: dest
    wan by source:
      source: &wan {file: ../../datasets/downloads/wan-87s.tcp.gz, value: bytes}
      group_by: src
    wan by source port: {source: *wan, group_by: src_port}
figures:
  error: {title: Error over that of bernoulli with raw, type: bars, x: shedder, y: mae,
          series: method, facet: case, relative_to: {shedder: bernoulli, method: raw}}
tables:
  error_table: {rows: [case, shedder], columns: method, y: mae,
                relative_to: {shedder: bernoulli, method: raw}}
  coverage_table: {rows: [case, shedder], columns: method, y: coverage, percent: true,
                   digits: 3, bound_columns: false}
  missed_table: {rows: [case, shedder], columns: method, y: missed_groups}
quick: {trials: 4}

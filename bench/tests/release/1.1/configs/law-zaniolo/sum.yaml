# Law and Zaniolo (2008), section 6.2: SUM of packet sizes, and whether its prior is normal.
# With the paper's trace (make data), add source.file=datasets/downloads/lbl-pkt-5.tcp
# The paper leaves much unstated; docs/reproduction.md says what is assumed here.
kind: shedding
title: SUM over sliding windows (Law and Zaniolo, section 6.2)
trials: 100
source:
  value: bytes
  where: src_port < 1024
  stand_in:
    duration: 1h
    arrivals: {type: poisson, per_second: 200}
    columns:
      src_port: {type: uniform, max: 2047, integer: true}
      bytes: {type: normal, mean: 300, sd: 100}
    per_trial: true
window: {time: 30s, slide: 1s}
query: sum
methods: [raw, law_zaniolo, adaptive]
bounds: [clt]
normality: all
answers: none
costs: false
sweep:
  window.time: [1s, 10s, 30s]
  rate: [0.04, 0.2, 0.4]
figures:
  improvement: {x: rate, y: improvement, series: method, facet: window.time, percent: true,
                where: {method: [law_zaniolo, adaptive]}, names: {window.time: window},
                title: "Improvement of SUM, for windows that slide by 1 s"}
tables:
  sum: {rows: [window.time, rate, method], y: [mre, improvement], percent: true, best: true}
  coverage: {rows: [window.time, rate, method], y: coverage, where: {moments: sample},
             percent: true, digits: 3, bound_columns: false}
  normality: {rows: [window.time, rate], y: [ks_distance, ks_p, lilliefors_p], digits: 2,
              note: The p-values are valid only for the disjoint windows of 1s}
published:
  source: Law and Zaniolo (2008), section 6.2 on SUM
  values:
    - {metric: improvement, method: law_zaniolo, rate: [0.04, 0.2, 0.4], value: [8.3%, 4.8%, 4.6%]}
    - {metric: [ks_distance, ks_p], value: [0.2852, 5.6e-29]}
quick: {trials: 5}

# Law and Zaniolo (2008), table 1: SUM of normal values, and of a mixture with the same mean and
# variance.
# With the paper's trace (make data), add source.file=datasets/downloads/lbl-pkt-5.tcp
# The paper leaves much unstated; docs/reproduction.md says what is assumed here.
kind: shedding
title: SUM of normal and other values (Law and Zaniolo, table 1)
trials: 100
source:
  where: src_port < 1024
  generate: {per_trial: true}
  stand_in:
    duration: 1h
    arrivals: {type: poisson, per_second: 200}
    columns: {src_port: {type: uniform, max: 2047, integer: true}}
window: {time: 30s, slide: 1s}
query: sum
methods: [raw, law_zaniolo, adaptive]
bounds: []
normality: all
answers: none
costs: false
sweep:
  case:
    normal:
      source.generate.values: {type: normal, mean: 300, sd: 100}
    mixture:
      source.generate.values:
        type: mixture
        components: [{type: normal, mean: 205, sd: 31.2}, {type: normal, mean: 395, sd: 31.2}]
  rate: [0.03, 0.3]
figures:
  improvement: {type: bars, x: rate, y: improvement, series: method, facet: case, percent: true,
                where: {method: [law_zaniolo, adaptive]}, title: Improvement of SUM}
tables:
  table-1: {rows: [case, rate, method], y: [mre, improvement], percent: true}
  normality: {rows: [case, rate], y: [ks_p, lilliefors_p],
              note: "The windows overlap, so these p-values are too small"}
published:
  source: Law and Zaniolo (2008), table 1
  values:
    - {metric: improvement, method: law_zaniolo, case: normal, rate: [0.3, 0.03], value: [6.51%, 8.96%]}
    - {metric: improvement, method: law_zaniolo, case: mixture, rate: [0.3, 0.03], value: [6.42%, 8.60%]}
    - {metric: ks_p, case: [normal, mixture], value: [0.8226, 1.8811e-4]}
quick: {trials: 5}

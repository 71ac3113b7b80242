# Law and Zaniolo (2008), table 4: what improving the answers costs. The paper times whole runs on
# its own machine, so compare the ratios between methods, not the times.
# With the paper's trace (make data), add source.file=datasets/downloads/lbl-pkt-5.tcp
# The paper leaves much unstated; docs/reproduction.md says what is assumed here.
kind: shedding
title: Time by query and method (Law and Zaniolo, table 4)
trials: 1
source:
  where: src_port < 1024
  generate:
    duration: 400s
    values:
      type: mixture
      components: [{type: normal, mean: 200, sd: 30}, {type: normal, mean: 800, sd: 60}]
      weights: [1, 3]
  stand_in:
    arrivals: {type: poisson, per_second: 1000}
    columns: {src_port: {type: uniform, max: 2047, integer: true}}
window: {time: 1s}
query: sum
methods: [raw, law_zaniolo, adaptive]
bounds: []
answers: none
sweep:
  rate: 0.4
  case:
    sum: {}
    quantile: {query: {type: quantile, q: [0.2, 0.4, 0.6, 0.8]}}
    kmeans: {query: {type: kmeans, k: 2}}
figures:
  time: {type: bars, x: case, y: ns_per_tuple, series: method, xlabel: query,
         title: Time to shed and answer}
tables:
  table-4: {rows: case, columns: method, y: ns_per_tuple,
            note: "Ours is nanoseconds per tuple; the paper's is the time of a run"}
published:
  source: Law and Zaniolo (2008), table 4
  values:
    - {metric: ns_per_tuple, method: raw, case: [sum, quantile, kmeans], value: [200 ms, 1230 ms, 960 ms]}
    - {metric: ns_per_tuple, method: law_zaniolo, case: [sum, quantile, kmeans],
       value: [200 ms, 1240 ms, 990 ms]}
quick: {}

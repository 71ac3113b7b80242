# Law and Zaniolo (2008), figures 3 and 4 and table 2: the two means of a mixture.
# With the paper's trace (make data), add source.file=datasets/downloads/lbl-pkt-5.tcp
# The paper leaves much unstated; docs/reproduction.md says what is assumed here.
kind: shedding
title: 2-means (Law and Zaniolo, figures 3 and 4, table 2)
trials: 100
source:
  where: src_port < 1024
  generate:
    duration: 400s
    values:
      type: mixture
      components: [{type: normal, mean: 200, sd: 30}, {type: normal, mean: 800, sd: 60}]
      weights: [1, 3]
    per_trial: true
  stand_in:
    arrivals: {type: poisson, per_second: 200}
    columns: {src_port: {type: uniform, max: 2047, integer: true}}
window: {time: 1s}
query: {type: kmeans, k: 2}
methods: [raw, law_zaniolo, adaptive]
bounds: []
costs: false
sweep:
  rate: 0.49
  case:
    cluster_means: {}
    # The paper's raw AVG divides by the true count, so its relative error is that of a SUM.
    first_as_sum:
      query: sum
      methods: [raw]
      source.generate.values.components.1: {type: constant, value: 0}
    second_as_sum:
      query: sum
      methods: [raw]
      source.generate.values.components.0: {type: constant, value: 0}
figures:
  figure-3: {from: answers, x: window_index, y: relative_error, facet: method,
             where: {case: cluster_means, output: centre0}, title: Relative error of the first mean,
             note: "Published averages: raw 0.159499, law_zaniolo 0.064339"}
  figure-4: {from: answers, x: window_index, y: relative_error, facet: method,
             where: {case: cluster_means, output: centre1}, title: Relative error of the second mean,
             note: "Published averages: raw 0.094051, law_zaniolo 0.032238"}
tables:
  table-2: {rows: [case, output], columns: method, y: mre, digits: 3}
published:
  source: Law and Zaniolo (2008), table 2
  values:
    - {metric: mre, output: centre0, method: [raw, law_zaniolo], value: [0.159499, 0.064339]}
    - {metric: mre, output: centre1, method: [raw, law_zaniolo], value: [0.094051, 0.032238]}
    - {metric: mre, case: [first_as_sum, second_as_sum], method: raw, value: [0.159499, 0.094051]}
quick: {trials: 20}

# Law and Zaniolo (2008), figure 5 and table 3: quantiles of values whose distribution changes.
# With the paper's trace (make data), add source.file=datasets/downloads/lbl-pkt-5.tcp
# The paper leaves much unstated; docs/reproduction.md says what is assumed here.
kind: shedding
title: Quantiles under concept change (Law and Zaniolo, figure 5, table 3)
trials: 100
source:
  where: src_port < 1024
  generate:
    duration: 400s
    values: {type: gamma, shape: 0.5, scale: 200}
    per_trial: true
  stand_in:
    arrivals: {type: poisson, per_second: 1000}
    columns: {src_port: {type: uniform, max: 2047, integer: true}}
window: {time: 1s}
query: {type: quantile, q: [0.2, 0.4, 0.6, 0.8]}
methods: [raw, law_zaniolo, adaptive]
bounds: []
costs: false
sweep:
  rate: 0.02
  drift:
    changes:   # at the paper's times
      - {type: switch, at: 15s, to: {type: gamma, shape: 0.5, scale: 600}}
      - {type: switch, at: 65s, to: {type: gamma, shape: 0.5, scale: 300}}
      - {type: switch, at: 120s, to: {type: gamma, shape: 0.5, scale: 800}}
      - {type: switch, at: 180s, to: {type: gamma, shape: 0.5, scale: 400}}
      - {type: switch, at: 200s, to: {type: gamma, shape: 0.5, scale: 1000}}
      - {type: switch, at: 210s, to: {type: gamma, shape: 0.5, scale: 200}}
      - {type: switch, at: 285s, to: {type: gamma, shape: 0.5, scale: 500}}
      - {type: switch, at: 300s, to: {type: gamma, shape: 0.5, scale: 900}}
      - {type: switch, at: 350s, to: {type: gamma, shape: 0.5, scale: 300}}
      - {type: switch, at: 375s, to: {type: gamma, shape: 0.5, scale: 700}}
figures:
  figure-5: {from: answers, x: start, y: estimate, series: method, facet: output, reference: exact,
             logy: true, title: Continuous answers for four quantiles}
  recovery: {x: since_change, y: recovery_mre, series: method, facet: output, logy: true,
             title: Error after a change}
tables:
  table-3: {rows: output, columns: method, y: mre}
  improvement: {rows: output, columns: method, y: improvement, percent: true,
                where: {method: [law_zaniolo, adaptive]},
                note: The published figures are worked out from table 3}
published:
  source: Law and Zaniolo (2008), table 3
  values:
    - {metric: mre, method: raw, output: [q0.2, q0.4, q0.6, q0.8],
       value: [3.301581, 1.585431, 0.296128, 0.208330]}
    - {metric: mre, method: law_zaniolo, output: [q0.2, q0.4, q0.6, q0.8],
       value: [2.667624, 1.556009, 0.202173, 0.133511]}
    - {metric: improvement, method: law_zaniolo, output: [q0.2, q0.4, q0.6, q0.8],
       value: [19.2%, 1.9%, 31.7%, 35.9%]}
quick: {trials: 10}

# needs a Python with River, named by WEIR_PYTHON
kind: shedding
title: Holt-Winters and River's ADWIN beside adaptive
note: Synthetic stream
plugins: [holt_winters.py, river_adwin.py]
trials: 20
source:
  generate:
    duration: 600s
    arrivals: {type: poisson, per_second: 1000}
    values: {type: gamma, shape: 2, scale: 50}
window: {time: 1s}
query: sum
methods: [raw, adaptive, holt_winters_py, river_adwin]
sweep:
  rate: [0.01, 0.04, 0.2]
  drift:
    none: []
    step: [{type: step, at: 300s, factor: 2}]
figures:
  error: {title: Error under shedding, x: rate, y: mre, series: method, facet: drift, logx: true, logy: true}
quick: {trials: 4}

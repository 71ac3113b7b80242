# Windows of ten panes that slide by one. Neighbouring answers then share nine tenths of their
# sample, which law_zaniolo takes for steadiness; adaptive learns only from disjoint windows.
kind: shedding
title: Sliding windows
note: Synthetic streams
trials: 10
source:
  generate:
    duration: 5000s
    arrivals: {type: poisson, per_second: 200}
    values: {type: gamma, shape: 2, scale: 50}
    per_trial: true
window: {time: 10s, slide: 1s}
query: sum
methods: [raw, law_zaniolo, adaptive]
bounds: [clt]
answers: none
costs: false
sweep:
  rate: [0.04, 0.2]
  drift:
    steady: []
    drift:
      - {type: ar1, target: arrivals, coefficient: 0.99, sigma: 0.01}
      - {type: ar1, target: values, coefficient: 0.99, sigma: 0.01}
    jumpy:
      - {type: jumps, target: arrivals, probability: 0.2, sigma: 0.5}
      - {type: jumps, target: values, probability: 0.2, sigma: 0.5}
    season: [{type: season, target: arrivals, period: 50s, amplitude: 0.5}]
    wild:
      - {type: jumps, target: arrivals, probability: 1, sigma: 0.7}
      - {type: jumps, target: values, probability: 1, sigma: 0.7}
    varrate:
      - {type: ar1, target: arrivals, coefficient: 0.99, sigma: 0.01}
      - {type: jumps, target: values, probability: 0.01, sigma: 0.3}
      - {type: jumps, target: rate, probability: 1, spread: 4}
figures:
  error: {title: Error against that of the raw answer, type: bars, x: drift, y: error_ratio,
          series: method, facet: rate, reference: 1, where: {method: [law_zaniolo, adaptive]}}
  coverage: {title: Coverage of 95% intervals, type: bars, x: drift, y: coverage, series: method,
             facet: rate, where: {moments: sample}, reference: 1 - delta}
quick: {trials: 4, source.generate.duration: 2000s}

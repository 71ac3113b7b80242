# What does a bound cost? The rate that each demands, beside the rate that is really needed: the one
# at which a share delta of the answers miss by more than epsilon.
kind: shedding
title: The rate that a bound demands, and the rate that is needed
note: Steady synthetic streams; 2000 tuples a window
trials: 40
source:
  generate:
    duration: 500s
    arrivals: {type: poisson, per_second: 2000}
window: {time: 1s}
query: sum
methods: [raw, adaptive]
bounds: [clt, hoeffding, chebyshev, bernstein, kearns_saul]
costs: false
answers: none
sweep:
  case:
    light: {source.generate.values: {type: gamma, shape: 2, scale: 50}}
    packets:
      source.generate.values:
        type: mixture
        components: [{type: constant, value: 40}, {type: constant, value: 1500}]
        weights: [9, 1]
    lognormal: {source.generate.values: {type: lognormal, mu: 0, sigma: 1.5}}
    pareto: {source.generate.values: {type: pareto, shape: 1.2, min: 1}}
  rate: [0.001, 0.002, 0.004, 0.007, 0.01, 0.015, 0.02, 0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.27, 0.35,
         0.45, 0.55, 0.65, 0.75, 0.85, 0.92, 0.97, 1]
  epsilon: [0.05, 0.07, 0.1, 0.14, 0.2, 0.3, 0.5]
figures:
  demanded:
    {title: Rate for raw answers, x: epsilon, y: rate_needed, series: bound, facet: case,
     where: {method: raw, moments: exact}, logx: true, logy: true, ylabel: sampling rate}
  observed:
    {title: Rate that is really needed, x: epsilon, y: rate_needed, series: method, facet: case,
     where: {bound: observed}, logx: true, logy: true, ylabel: sampling rate}
quick: {trials: 8, source.generate.duration: 100s}

# Every axis of a shedding sweep at once: rate x epsilon x delta x drift.
kind: shedding
title: Rates, tolerances and drift
note: Synthetic stream
trials: 48
source:
  generate:
    duration: 600s
    arrivals: {type: poisson, per_second: 1000}
    values: {type: lognormal, mu: 0, sigma: 1}
window: {time: 1s}
query: sum
warmup: 20
sweep:
  rate: [0.01, 0.04, 0.1, 0.4]
  epsilon: [0.02, 0.05, 0.1, 0.2, 0.4]
  delta: [0.01, 0.05, 0.1, 0.2]
  drift:
    step: [{type: step, at: 303s, factor: 3}]
    none: []
    ramp: [{type: ramp, at: 200s, duration: 200s, factor: 3}]
    season: [{type: season, target: arrivals, period: 100s, amplitude: 0.5}]
    jumps: [{type: jumps, probability: 0.02, sigma: 0.5}]
    overload: [{type: step, target: rate, at: 200s, duration: 200s, factor: 0.25}]
quick:
  trials: 8
  figures:
    error: {x: rate, y: mre, series: method, facet: drift, logx: true, logy: true,
            title: Error under each kind of drift}

# The sum over each second of a stream, from a sample of it: how wrong is it at each rate, how much
# does history help, and what happens when the stream changes?
kind: shedding
title: Sums under load shedding
note: Synthetic stream
trials: 40
source:
  generate:
    duration: 400s
    arrivals: {type: poisson, per_second: 2000}
    values: {type: gamma, shape: 2, scale: 50}
window: {time: 1s}
query: sum
methods: [raw, law_zaniolo, adaptive]
sweep:
  rate: [0.01, 0.04, 0.1, 0.4]
  drift:
    steps:
      - {type: step, at: 153s, factor: 3}
      - {type: step, at: 277s, factor: 0.5}
    none: []
quick: {trials: 8}

# Law and Zaniolo (2008), Example 1: six daily mean temperatures are known, and on the seventh day
# only a sixth of the hourly readings arrive. The paper shows one such sample; this draws many.
kind: shedding
title: A day's mean temperature from a few readings (Law and Zaniolo, Example 1)
note: Synthetic hourly readings around the paper's daily means
trials: 2000
source:
  generate:
    duration: 7d
    arrivals: {type: fixed, per_second: 0.00027777777777}   # hourly
    values: constant
window: {time: 1d}
query: avg
methods: [raw, law_zaniolo, adaptive]
bounds: []
warmup: 6
costs: false
sweep:
  rate: 1
  drift:
    week:
      - {type: season, period: 1d, amplitude: 0.2}   # the spread of the paper's four readings
      - {type: step, at: 0d, duration: 1d, factor: 11.83}
      - {type: step, at: 1d, duration: 1d, factor: 11.13}
      - {type: step, at: 2d, duration: 1d, factor: 12.13}
      - {type: step, at: 3d, duration: 1d, factor: 12.67}
      - {type: step, at: 4d, duration: 1d, factor: 13.38}
      - {type: step, at: 5d, duration: 1d, factor: 13.79}
      - {type: step, at: 6d, factor: 12.88}
      - {type: step, at: 6d, factor: 0.16666667, target: rate}
figures:
  example-1: {type: bars, x: method, y: mae, ylabel: error on the seventh day (°C),
              title: Mean error over many samples, note: The paper's errors are those of one sample}
tables:
  errors: {rows: method, y: [mae, bias]}
published:
  source: Law and Zaniolo (2008), Example 1
  values:
    - {metric: mae, method: [raw, law_zaniolo], value: [0.37, 0.01]}
quick: {}

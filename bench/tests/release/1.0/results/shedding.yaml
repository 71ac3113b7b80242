kind: shedding
trials: 2
source: {generate: {duration: 24s, arrivals: {type: poisson, per_second: 150}, values: {type: gamma, shape: 2, scale: 50}}}
window: {time: 1s}
methods: [raw, running_mean, law_zaniolo, adaptive]
normality: all
sweep:
  query: {sum: sum, avg: avg, median: median, centres: {type: kmeans, k: 2}}
  rate: [0.05, 0.3]
  delta: [0.01, 0.05]
  drift: {none: [], step: [{type: step, at: 14s, factor: 3}]}

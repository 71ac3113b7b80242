kind: shedding
trials: 2
source: {generate: {duration: 12s, arrivals: {type: poisson, per_second: 200}, values: {type: uniform, min: 0, max: 10}}}
window: {time: 1s}
methods: [raw]
sweep:
  case:
    sum: {query: sum, bounds: [gaffke, skew, bootstrap]}
    count: {query: count, bounds: [binomial]}
    median: {query: median, bounds: [binomial]}
  rate: 0.2

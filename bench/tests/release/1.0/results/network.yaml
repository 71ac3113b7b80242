kind: network
trials: 2
sources:
  net:
    generate: {duration: 12s, arrivals: {type: poisson, per_second: 500}, values: {type: gamma, shape: 2, scale: 50}}
operators:
  all: {input: net, cost: 1ms}
  small: {input: all, where: value < 100, cost: 2ms}
queries:
  total: {input: all, query: sum, value: value, window: {time: 1s}}
  few: {input: small, query: count, window: {time: 2s}}
sweep: {capacity: [0.1, 0.5]}

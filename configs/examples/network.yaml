# Three queries share a stream, three selections and one processor. Each has its own volume and
# dynamics: `web` drifts slowly, `mail` holds still, and `bulk` changes every second.
kind: network
title: Three queries on one overloaded processor
note: Synthetic stream
trials: 5
warmup: 20
sources:
  packets:
    generate:
      duration: 300s
      arrivals: {type: poisson, per_second: 10000}
      columns:
        port: {type: uniform, min: 0, max: 100}
        size: {type: gamma, shape: 2, scale: 50}
        payload: {type: gamma, shape: 2, scale: 500}
        header: {type: gamma, shape: 2, scale: 20}
      per_trial: true
operators:
  known: {input: packets, where: port < 80, cost: 100us}
  high: {input: known, where: port >= 40, cost: 200us}
  smtp: {input: high, where: port < 50, cost: 200us}
queries:
  web: {input: known, query: sum, value: size, window: {time: 1s}, cost: 400us}
  mail: {input: smtp, query: sum, value: header, window: {time: 1s}, cost: 2400us}
  bulk: {input: high, query: sum, value: payload, window: {time: 1s}, cost: 600us}
sweep:
  capacity: [1, 0.5, 2, 4]
  drift:
    own:
      - {type: ar1, column: size, coefficient: 0.99, sigma: 0.01}
      - {type: jumps, column: payload, probability: 1, sigma: 0.5}
      - {type: bursts, target: arrivals, factor: 2, up: 0.01, down: 0.1}
quick: {trials: 2, sources.packets.generate.duration: 60s, capacity: [1, 2]}

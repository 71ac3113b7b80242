# Three queries share a stream, five selections and one processor, which they overload about 12
# times. Each has its own volume and dynamics: `web` drifts slowly, `mail` holds still, and the
# volume of `bulk` is new every second. In `bursty` the whole stream also comes in bursts.
kind: network
title: Three queries on one overloaded processor
note: Synthetic stream
trials: 5
warmup: 20
sources:
  packets:
    generate:
      duration: 400s
      arrivals: {type: poisson, per_second: 10000}
      values: {type: gamma, shape: 2, scale: 50}
      columns:
        port: {type: uniform, min: 0, max: 100}
        web: {type: uniform, min: 0, max: 2}
        bulk: {type: uniform, min: 0, max: 2}
      per_trial: true
operators:
  O1: {input: packets, where: port < 80, cost: 100us}
  O2: {input: O1, where: web < 1, cost: 400us}
  O3: {input: O1, where: port < 40, cost: 200us}
  O4: {input: O3, where: port < 10, cost: 800us}
  O5: {input: O3, where: bulk < 1, cost: 600us}
queries:
  web: {input: O2, query: sum, window: {time: 1s}}
  mail: {input: O4, query: sum, window: {time: 1s}}
  bulk: {input: O5, query: sum, window: {time: 1s}}
sweep:
  capacity: [1, 0.5, 2, 4]
  drift:
    own:
      - {type: ar1, column: web, coefficient: 0.99, sigma: 0.01}
      - {type: jumps, column: bulk, probability: 1, sigma: 0.5}
    bursty:
      - {type: ar1, column: web, coefficient: 0.99, sigma: 0.01}
      - {type: jumps, column: bulk, probability: 1, sigma: 0.5}
      - {type: bursts, target: arrivals, factor: 3, up: 0.02, down: 0.1}
quick: {trials: 4, sources.packets.generate.duration: 80s, capacity: [1, 2]}

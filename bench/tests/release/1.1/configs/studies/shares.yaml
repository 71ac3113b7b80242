# Heavy hitters and rarity above a threshold. Their answers are shares, and epsilon is an additive error.
kind: correlated
title: Heavy hitters and rarity
note: Synthetic stream, Zipf keys
trials: 50
predicate: at_least
source:
  generate:
    tuples: 2e5
    keys: {type: zipf, n: 50000, exponent: 1}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
thresholds: [0, 5e5, 9e5, 9.9e5, 9.99e5]
sweep:
  case:
    heavy hitters: {query: {type: heavy_hitters, share: 0.01}}
    rarity: {query: rarity}
  epsilon: [0.01, 0.02, 0.05]
  delta: 0.05
figures:
  error: {x: epsilon, y: mae, series: method, facet: case, title: Error of the share,
          logx: true, xlabel: tolerated error of a share ε}
  space: {x: epsilon, y: bytes, series: method, facet: case, logy: true, title: Memory,
          logx: true, xlabel: tolerated error of a share ε}
tables:
  shares: {rows: [case, epsilon, method], y: [mae, exceed, bytes]}
  lists: {rows: [epsilon, method], y: [missed_keys, false_keys, share_error, share_exceed],
          where: {case: heavy hitters}}
quick: {trials: 5, source.generate.tuples: 3e4}

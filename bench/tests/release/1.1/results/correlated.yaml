kind: correlated
trials: 2
source: {generate: {tuples: 2e4, keys: {type: zipf, n: 5000}, values: {type: uniform, min: 0, max: 1e6, integer: true}}}
thresholds: [1e3, 1e5, 9e5]
sweep:
  case:
    f0: {query: f0, methods: [coded_grid, bins]}
    f2: {query: f2, methods: [block_tree, bins]}
    rarity: {query: rarity}
    heavy hitters: {query: {type: heavy_hitters, share: 0.1}}
    ranges: {query: count, predicate: between, thresholds: [1e3..1e5, 5e5..9e5]}
  epsilon: 0.05
  delta: 0.1

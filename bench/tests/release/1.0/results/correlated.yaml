kind: correlated
trials: 2
source: {generate: {tuples: 2e4, keys: {type: uniform, n: 5000}, values: {type: uniform, min: 0, max: 1e6, integer: true}}}
thresholds: [1e3, 1e5, 9e5]
sweep: {query: [f0, f2, count], epsilon: [0.2, 0.3], delta: 0.1}

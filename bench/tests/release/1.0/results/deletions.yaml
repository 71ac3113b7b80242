kind: deletions
trials: 2
source:
  generate: {tuples: 5000, keys: {type: zipf, n: 500}, values: {type: uniform, min: 0, max: 255, integer: true}, deletions: 0.3}
sweep: {passes: [1, 2], epsilon: 0.3}

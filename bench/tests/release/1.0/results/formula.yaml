kind: formula
bounds: [clt, hoeffding]
sweep: {rate: {from: 0.1, to: 1, steps: 10}, delta: [0.01, 0.05]}

kind: classifier
trials: 2
source: {dataset: tic_tac_toe}
holdout: 0.1
windows: 10
sweep: {rate: [0.08, 0.5]}

kind: classifier
trials: 4
source: {dataset: tic_tac_toe}
holdout: 0.1
sweep: {rate: [0.08, 0.5]}

# Law and Zaniolo (2008), section 6.2: naive Bayes on tic-tac-toe. The paper gives its results for
# the rates from 0.08 to 0.5 together.
kind: classifier
title: Naive Bayes on tic-tac-toe (Law and Zaniolo, section 6.2)
trials: 200
source: {dataset: tic_tac_toe}
holdout: 0.1
windows: 50
methods:
  - raw
  - law_zaniolo
  - adaptive
  - {type: bagging, label: bagged windows}
  - {type: bagging, label: bagged resamples, samples: bootstrap}
sweep:
  rate: [0.02, 0.08, 0.15, 0.3, 0.5]
figures:
  accuracy: {x: rate, y: accuracy, series: method, logx: true, percent: true,
             title: Accuracy on held-out boards, note: "Published for law_zaniolo: 62-66%"}
  gain: {x: rate, y: accuracy_gain, series: method, logx: true, percent: true, title: Gain over raw}
tables:
  classifier: {rows: [rate, method], y: [accuracy, accuracy_gain], percent: true}
  baselines: {y: [accuracy_unshed, accuracy_majority], where: {method: raw}, percent: true}
published:
  source: Law and Zaniolo (2008), section 6.2 on naive Bayes
  values:
    - {metric: accuracy, method: law_zaniolo, rate: [0.08, 0.15, 0.3, 0.5],
       value: [62-66%, 62-66%, 62-66%, 62-66%]}
    - {metric: accuracy_gain, method: law_zaniolo, rate: [0.08, 0.15, 0.3, 0.5],
       value: [2%, 2%, 2%, 2%]}
quick: {trials: 10}

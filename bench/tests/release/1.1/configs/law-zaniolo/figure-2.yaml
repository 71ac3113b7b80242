# Law and Zaniolo (2008), figure 2: at 95% the relative error of a SUM is at most
# factor * sqrt((sd^2 + mean^2) / (tuples * mean^2)), with the factor 1.96 sqrt((1 - P) / P) by the
# CLT and sqrt(ln(40) / 2) / P by Hoeffding's inequality.
kind: formula
title: Error bounds against the sampling rate (Law and Zaniolo, figure 2)
note: By formula; studies/coverage observes how often each holds
bounds: [clt, hoeffding]
sweep:
  rate: {from: 0.01, to: 1, steps: 100}
figures:
  figure-2: {x: rate, y: factor, series: bound, yrange: [0, 30], title: Error bounds at 95%}
quick: {}

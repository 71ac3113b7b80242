# needs BC-pAug89-head.TL.gz (see datasets/README.md), whose two columns are time and length:
#   weir run examples/bellcore source.file=TRACE
kind: shedding
title: Bytes per second on the Bellcore Ethernet
trials: 200
source: {file: ../../datasets/downloads/BC-pAug89-head.TL.gz, time: 1, value: 2}
window: {time: 1s}
query: sum
sweep:
  rate: [0.01, 0.04, 0.1, 0.4]
quick: {trials: 16}

# needs nycflights13.csv.gz, with the columns time and distance (see datasets/README.md):
#   weir run examples/flights source.file=TABLE
kind: shedding
title: Miles flown from New York each day of 2013
trials: 200
source: {file: ../../datasets/downloads/nycflights13.csv.gz, value: distance}
window: {time: 1d}
query: sum
sweep:
  rate: [0.01, 0.04, 0.1, 0.4]
quick: {trials: 16}

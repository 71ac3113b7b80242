# The time of an update on each order of arrival. Exact storage of F2 only appends, and pays when it
# is asked: the table shows both times.
kind: correlated
title: Update time
note: Synthetic stream on 500,000 uniform keys
trials: 1
source:
  generate:
    tuples: 1e7
    keys: {type: uniform, n: 500000}
    values: {type: uniform, min: 0, max: 1e6, integer: true}
answers: none
sweep:
  query: [f2, f0]
  source.generate.order: [random, ascending, descending, tied]
  epsilon: 0.2
  delta: 0.1
figures:
  time: {x: source.generate.order, y: ns_per_tuple, series: method, facet: query, logy: true,
         xlabel: order of the values, title: Update time}
tables:
  time: {rows: [query, source.generate.order, method], y: [ns_per_tuple, ns_per_query]}
quick: {source.generate.tuples: 2e5}

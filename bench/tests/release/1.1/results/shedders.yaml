kind: shedding
trials: 2
source: {generate: {duration: 16s, arrivals: {type: poisson, per_second: 200}, values: lognormal, keys: {type: uniform, n: 10}}}
window: {time: 1s}
query: sum
filter: key < 6
methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true, period: 4}]
bounds: [clt]
sweep: {rate: 0.2, shedder: [bernoulli, skips, systematic, blocks, reservoir, by_value, varopt]}

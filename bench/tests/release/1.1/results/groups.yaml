kind: shedding
trials: 2
source: {generate: {duration: 12s, arrivals: {type: poisson, per_second: 200}, values: lognormal, keys: {type: zipf, n: 6}}}
window: {time: 1s}
group_by: key
methods: [raw, adaptive]
sweep: {query: [sum, avg], rate: 0.3}

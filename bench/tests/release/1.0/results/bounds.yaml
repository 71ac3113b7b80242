kind: shedding
trials: 2
source: {generate: {duration: 12s, arrivals: {type: bursty, per_second: 200}, values: {type: lognormal}, per_trial: true}}
window: {time: 2s, slide: 1s}
query: sum
methods: [raw, law_zaniolo]
bounds: [clt, hoeffding, chebyshev, bernstein, kearns_saul, range]
sweep: {rate: [0.05, 0.3], epsilon: [0.1, 0.3]}

# Law and Zaniolo (2008), figure 1 and section 6.1: their network is one stream, one shedder and a
# selection of the well-known source ports. They give no cost, capacity or window.
# With the paper's trace (make data), add sources.trace.file=datasets/downloads/lbl-pkt-5.tcp
kind: network
title: The paper's query network (Law and Zaniolo, figure 1)
sources:
  trace:
    stand_in:
      duration: 1h
      arrivals: {type: bursty, per_second: 200}
      columns:
        src_port: {type: uniform, max: 2047, integer: true}
        bytes: {type: gamma, shape: 2, scale: 150}
operators:
  well_known: {input: trace, where: src_port < 1024, cost: 10ms}
queries:
  total: {input: well_known, query: sum, value: bytes, window: {time: 30s}}
replan: 1s
planners: [hoeffding]
methods: [raw, law_zaniolo, adaptive]
sweep:
  capacity: [0.4, 0.06, 0.15, 0.8]
figures:
  figure-1: {type: tree, from: nodes, value: shedder_rate, where: {capacity: 0.4},
             title: The network and its rate}
  load: {from: plans, x: start, y: [offered_load, load], reference: capacity, where: {capacity: 0.4},
         ylabel: load (cores), logy: true, title: Load against capacity}
  error: {x: overload, along: capacity, y: worst_mre, series: method, logx: true,
          ylabel: mean relative error, title: Error against overload}
quick: {trials: 3}

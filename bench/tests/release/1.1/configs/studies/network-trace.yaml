# needs datasets/downloads/lbl-pkt-5.tcp
# The planners on a real packet trace. For another in this format, add sources.trace.file=FILE
kind: network
title: Four queries on a packet trace
trials: 50
warmup: 10
sources:
  trace: {file: ../../datasets/downloads/lbl-pkt-5.tcp}
operators:
  parse: {input: trace, cost: 100us}
  replies: {input: parse, where: src_port < 1024, cost: 200us}
  requests: {input: parse, where: dst_port < 1024, cost: 200us}
queries:
  packets: {input: parse, query: count, window: {time: 1s}, cost: 500us}
  served: {input: replies, query: sum, value: bytes, window: {time: 1s}, cost: 1ms}
  reply_size: {input: replies, query: avg, value: bytes, window: {time: 1s}, cost: 1ms}
  asked: {input: requests, query: count, window: {time: 1s}, cost: 1ms}
sweep:
  capacity: [0.1, 0.05, 0.2, 0.4]
quick: {trials: 5}

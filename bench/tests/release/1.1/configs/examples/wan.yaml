# needs wan-87s.tcp.gz, or any packet trace in the LBL format or as a capture:
#   weir run examples/wan source.file=TRACE
# Rate x epsilon x delta x drift, on the bytes per second of a real link.
kind: shedding
title: Bytes per second on a wide-area link
trials: 200
source: {file: ../../datasets/downloads/wan-87s.tcp.gz, value: bytes}
window: {time: 1s}
query: sum
sweep:
  rate: [0.04, 0.1, 0.2, 0.4]
  epsilon: [0.05, 0.1, 0.2, 0.4]
  delta: [0.05, 0.01, 0.1, 0.2]
  drift:
    none: []
    step: [{type: step, at: 43s, factor: 3}]
    ramp: [{type: ramp, at: 30s, duration: 30s, factor: 3}]
quick: {trials: 16}

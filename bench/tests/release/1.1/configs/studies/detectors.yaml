# law_zaniolo with each detector and with the kernel prior, beside adaptive, which has no alarms.
# The changes come at random times, so that they fall anywhere in a slot.
kind: shedding
title: Detectors and priors under drift
note: Synthetic streams
trials: 40
source:
  generate:
    duration: 2000s
    arrivals: {type: poisson, per_second: 1000}
    values: {type: gamma, shape: 2, scale: 50}
    per_trial: true
window: {time: 1s}
query: sum
methods:
  - raw
  - {type: law_zaniolo, label: ttest}
  - {type: law_zaniolo, label: ftest, detector: ftest}
  - {type: law_zaniolo, label: page_hinkley, detector: page_hinkley}
  - {type: law_zaniolo, label: adwin, detector: adwin}
  - {type: law_zaniolo, label: no detector, detector: none}
  - {type: law_zaniolo, label: kernel prior, detector: none, prior: kernel}
  - adaptive
bounds: [clt]
answers: none
costs: false
sweep:
  rate: 0.04
  drift:
    steady: []
    small steps: [{type: jumps, probability: 0.005, sigma: 0.2}]
    large steps: [{type: jumps, probability: 0.005, sigma: 1}]
    two levels: [{type: bursts, factor: 3, up: 0.5, down: 0.5}]
figures:
  error: {title: Error against that of the raw answer, type: bars, x: drift, y: error_ratio,
          series: method, reference: 1}
  recovery: {title: Error after a change, x: since_change, y: recovery_mre, series: method,
             facet: drift, where: {drift: [small steps, large steps],
                                   method: [raw, ttest, page_hinkley, adwin, adaptive]}}
tables:
  detection: {rows: [drift, method], y: [detection_delay, missed_changes, false_alarms],
              where: {drift: [steady, small steps, large steps],
                      method: [ttest, ftest, page_hinkley, adwin]}}
quick: {trials: 6, source.generate.duration: 1000s}

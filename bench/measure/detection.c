#include "measure/detection.h"

enum {
    FALSE_ALARMS,
    PENDING, /* 1 while the change in force is undetected */
    DETECTED,
    DELAYS,
    ARRAYS
};

detection_tally detection_tally_make(arena *memory, size_t lanes, weir_kernel kernel)
{
    return (detection_tally){lanes, kernel, .sums = lane_arrays(memory, ARRAYS, lanes)};
}

WEIR_INLINE void add_lanes(double *sums, size_t lanes, double since_change, const double *alarms)
{
    if (since_change < 0) {
        WEIR_EACH_LANE(lane, lanes)
            sums[FALSE_ALARMS * lanes + lane] += alarms[lane];
        return;
    }
    WEIR_EACH_LANE(lane, lanes) {
        double pending = since_change == 0 ? 1 : sums[PENDING * lanes + lane];
        double detected = pending * alarms[lane];
        sums[PENDING * lanes + lane] = pending - detected;
        sums[DETECTED * lanes + lane] += detected;
        sums[DELAYS * lanes + lane] += detected * since_change;
    }
}
WEIR_KERNEL_CLONES(add_lanes,
                   (double *sums, size_t lanes, double since_change, const double *alarms),
                   (sums, lanes, since_change, alarms))

void detection_tally_add(detection_tally *self, int64_t since_change, const double *alarms)
{
    self->changes += since_change == 0;
    self->quiet_windows += since_change < 0;
    add_lanes_on[self->kernel](self->sums, self->lanes, (double)since_change, alarms);
}

detection_metrics detection_tally_read(const detection_tally *self, size_t lane)
{
    const double *sums = self->sums + lane;
    double detected = sums[DETECTED * self->lanes], changes = (double)self->changes;
    return (detection_metrics){
        .delay = quotient(sums[DELAYS * self->lanes], detected),
        .missed = quotient(changes - detected, changes),
        .false_alarms = quotient(sums[FALSE_ALARMS * self->lanes], (double)self->quiet_windows)};
}

/* No test: the run is the whole series. */
#include "internal/detector.h"

const weir_detector_class weir_detector_none = {
    .descriptor = {.name = "none", .help = "never alarms, so that every past answer counts"},
    .history_size = sizeof(weir_history),
};

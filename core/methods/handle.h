/* The inside of a method's handle, for the file that saves it. */
#ifndef WEIR_METHODS_HANDLE_H
#define WEIR_METHODS_HANDLE_H

#include "internal/method.h"

/* The arrays of a block, in order. The last two serve only weir_method_update. */
enum {
    ESTIMATES,
    VARIANCES,
    ALARMS,
    PREVIOUS,
    EVIDENCE,
    STREAMING_ARRAYS = EVIDENCE + WEIR_EVIDENCE_ARRAYS
};

/* What the first window settles. */
typedef struct {
    weir_method_setting setting;
    weir_query *query; /* a copy; NULL if it is given evidence */
    size_t panes;
    size_t state_size, state_count, array_count;
    size_t opened; /* states that need closing */
    char *states;
    double *arrays;
    weir_evidence evidence; /* on the last of the arrays, if it has a query */
    uint64_t updates;
    /* Of the states and the variances; 0 until there has been a value other than 0. */
    double magnification;
} method_memory;

struct weir_method {
    weir_heap heap;
    const weir_method_type *type;
    weir_kernel kernel;
    method_memory memory;
    double next_start;
    double last_delta, last_critical;
    max_align_t options[];
};

static inline double *weir_method_array(const weir_method *method, size_t array)
{
    return method->memory.arrays + array * method->memory.setting.series;
}

static inline void *weir_method_state(const weir_method *method, size_t state)
{
    return method->memory.states + state * method->memory.state_size;
}

/* Gives it its memory and starts its states. `query` is NULL if it will be given evidence. */
WEIR_MUST_USE weir_status weir_method_settle(weir_method *method, weir_method_setting setting,
                                             const weir_query *query, size_t panes,
                                             weir_error *error);

#endif

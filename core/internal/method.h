/* A method turns evidence into answers, for many independent series at once.
 *
 * To add one, write a file in core/methods that exports `const weir_method_type weir_NAME_method`
 * and a typed constructor that calls weir_method_create, and add a row to table.def. */
#ifndef WEIR_INTERNAL_METHOD_H
#define WEIR_INTERNAL_METHOD_H

#include "internal/aggregate.h"

#include <weir/method.h>

/* An array per quantity, by series. */
typedef struct {
    double *estimate; /* NaN if there is none */
    double *variance; /* may be infinite */
    double *alarm;    /* 0 or 1; it is 0 on entry to `update` */
} weir_answers;

/* What a method's state is for. */
typedef struct {
    weir_form form;
    size_t series;
    weir_kernel kernel;
} weir_method_setting;

typedef struct {
    /* Its options begin as weir_method_options does, and hold no other pointer. */
    weir_descriptor descriptor;

    /* For windows of L panes it gets L states, used in turn, so that each sees disjoint windows. */
    bool rotates;
    bool has_alarms;
    bool needs_samples; /* evidence.samples */
    bool reads_dropped; /* the evidence must not be brief */
    /* It decides by itself which answers are exact. A sample whose tuples were all certain to be
     * kept has the rate 1, even if others were dropped. */
    bool knows_exact;

    /* Optional: whether it is pointless unless the shedder counts what it drops. */
    bool (*needs_counts)(const void *options);

    /* Optional: checks what the parameters' ranges cannot. */
    weir_status (*check)(const void *options, weir_error *error);

    /* Optional: gives it the range of the values, whose ends may be infinite, unless the options
     * already say. The harness knows it. */
    void (*declare_range)(void *options, double min, double max);

    /* A state is one flat block, aligned as malloc's are. It is zeroed, then given to `start` if
     * there is one. NULL: no state. */
    size_t (*state_size)(const void *options, const weir_method_setting *setting);
    void (*start)(const void *options, const weir_method_setting *setting, void *state);

    /* A state is saved as words of 8 bytes, so it holds no pointer and no shorter number, but in
     * its first `unsaved_bytes`, which `start` fills and nothing changes. Optional: whether a
     * loaded one is safe to use. */
    size_t unsaved_bytes;
    bool (*is_sound)(const weir_method_setting *setting, void *state);

    /* Answers every series. Those at rate 1 are then overwritten with the raw answer. */
    void (*update)(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers);

    /* For a method whose state holds more than memory, or that can fail. `open` follows `start`,
     * `close` follows an `open` that succeeded, and `try_update` stands in for `update`. Such a
     * method cannot be saved, and its evidence is never magnified. */
    weir_status (*open)(const void *options, const weir_method_setting *setting, void *state,
                        weir_error *error);
    void (*close)(const void *options, void *state);
    weir_status (*try_update)(const void *options, void *state, const weir_evidence *evidence,
                              const weir_answers *answers, weir_error *error);
} weir_method_type;

extern const weir_registry weir_method_registry;

WEIR_MUST_USE weir_status weir_method_create(const weir_method_type *type, const void *options,
                                             weir_method **method, weir_error *error);

/* weir_method_update for many lanes, with outputs that are already matched. Every call has as many
 * series and `panes` as the first. The answers are good until the next call. */
WEIR_MUST_USE weir_status weir_method_update_lanes(weir_method *method,
                                                   const weir_evidence *evidence, size_t panes,
                                                   weir_answers *answers, weir_error *error);

const weir_method_type *weir_method_type_of(const weir_method *method);

/* Whether two built-in methods are of one type, with equal parameters. */
bool weir_method_same_options(const weir_method *one, const weir_method *other);

/* The time in seconds at which the window of the next weir_method_update starts. */
void weir_method_set_start(weir_method *method, double seconds);

/* A method's last answers, good until its next update. */
typedef struct {
    weir_shape shape;
    const double *estimates;
    double magnification; /* at which they were worked out; they do not include it */
} weir_latest;

/* Fails unless there are some, and to a query of this aggregate. */
WEIR_MUST_USE weir_status weir_method_latest(const weir_method *method,
                                             const weir_aggregate *aggregate, weir_latest *latest,
                                             weir_error *error);

#endif

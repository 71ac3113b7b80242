/* The recommended method. It keeps what the sample shows and predicts only what was dropped, with
 * filters that work out for themselves how fast the stream moves. It serves every query. */
#ifndef WEIR_ADAPTIVE_H
#define WEIR_ADAPTIVE_H

#include <math.h>
#include <weir/method.h>

WEIR_BEGIN_DECLS

typedef enum weir_loss {
    WEIR_LOSS_ABSOLUTE = 0,
    /* For SUM, COUNT and AVG: holds back a doubtful rise above the answer that uses no history.
     * That keeps the relative error of small answers down, and biases sparse windows low. */
    WEIR_LOSS_RELATIVE = 1
} weir_loss;

#define WEIR_PERIOD_AUTO (-1)

typedef struct weir_adaptive_options {
    size_t size;
    const weir_allocator *allocator;
    /* A number that no value is below, or NaN. Only its sign is used: for SUM and AVG, values that
     * are never negative are taken to spread in proportion to their mean. */
    double min;
    /* The stream repeats after so many window lengths, from 2 to 20,000. 0: no season is looked
     * for. WEIR_PERIOD_AUTO tries all from 2 to 200. */
    int64_t period;
    weir_loss loss;
    /* For SUM, COUNT and AVG: use the shedder's totals of what it dropped, in every window that has
     * them. See weir_summary_add_kept. */
    bool counted;
    /* Without its guards it gives the answers of release 1.0, and one huge value can spoil many. */
    bool unguarded;
    bool reserved[2]; /* must be false */
} weir_adaptive_options;

#define WEIR_ADAPTIVE_OPTIONS_INIT                                                                 \
    {                                                                                              \
        sizeof(weir_adaptive_options), NULL, NAN, 0, WEIR_LOSS_ABSOLUTE, false, false,             \
        {                                                                                          \
            false, false                                                                           \
        }                                                                                          \
    }

/* It holds about 0.5 kB for each output and each pane of the window; twice that for SUM and AVG,
 * and 0.5 kB more if counted. A period doubles that, and WEIR_PERIOD_AUTO adds 330 kB, or twice
 * that for SUM and AVG. */
WEIR_API WEIR_MUST_USE weir_status weir_method_create_adaptive(const weir_adaptive_options *options,
                                                               weir_method **method,
                                                               weir_error *error);

WEIR_END_DECLS

#endif

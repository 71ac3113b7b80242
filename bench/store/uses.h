/* What figures and findings may do with a column, beyond drawing it: its `use` in the schema. A
 * column's name means the same in every kind, so the name decides. */
#ifndef BENCH_STORE_USES_H
#define BENCH_STORE_USES_H

#include "util/text.h"

#define USE_RIVAL "rival"         /* a key whose values compete */
#define USE_CLOCK "clock"         /* seconds of the stream's time */
#define USE_THRESHOLD "threshold" /* what a sketch is asked about */
#define USE_TRUTH "truth"
#define USE_ANSWER "answer"
#define USE_RELATIVE_LOSS "relative_loss"     /* each error is divided by its own exact answer */
#define USE_ABSOLUTE_LOSS "absolute_loss"     /* errors are added as they are */
#define USE_COVERAGE "coverage"               /* should reach 1 - delta */
#define USE_STRICT_COVERAGE "strict_coverage" /* the same, without the windows that cannot miss */
#define USE_MISSES "misses"
#define USE_WIDTH "width"
#define USE_DISTRUST "distrust" /* the share of windows in which a bound doubts itself */
#define USE_SIZE "size"         /* measured, but the same each time */
#define USE_FAILURES "failures" /* should not pass delta */
#define USE_DEMAND "demand"     /* the rate at which a bound promises that */

/* NULL if it has none. */
static inline const char *column_use(const char *name)
{
    static const struct {
        const char *name, *use;
    } uses[] = {
        {"method", USE_RIVAL},
        {"planner", USE_RIVAL},
        {"start", USE_CLOCK},
        {"time", USE_CLOCK},
        {"threshold", USE_THRESHOLD},
        {"exact", USE_TRUTH},
        {"estimate", USE_ANSWER},
        {"mre", USE_RELATIVE_LOSS},
        {"error_ratio", USE_ABSOLUTE_LOSS},
        {"coverage", USE_COVERAGE},
        {"coverage_nonempty", USE_STRICT_COVERAGE},
        {"miss_low", USE_MISSES},
        {"miss_high", USE_MISSES},
        {"half_width", USE_WIDTH},
        {"distrusted", USE_DISTRUST},
        {"bytes", USE_SIZE},
        {"bytes_peak", USE_SIZE},
        {"bytes_jemalloc", USE_SIZE},
        {"exceed", USE_FAILURES},
        {"rate_needed", USE_DEMAND},
    };
    for (size_t i = 0; i < LENGTH(uses); i++)
        if (string_equal(uses[i].name, name))
            return uses[i].use;
    return NULL;
}

#endif

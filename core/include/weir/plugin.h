/* Your own method, shedder, bound or correlated sketch, for the program `weir` to benchmark.
 *
 * Fill a weir_plugin for each, list them in WEIR_PLUGINS, and build a shared object. It needs this
 * header alone, and is not linked with libweir. docs/plugins.md has a worked example.
 *
 * - A *series* is one output of the query in one trial. Series are independent: what one gets must
 *   not depend on the others, since the program groups trials as it likes.
 * - Several states are used at once, each by one thread at a time. Keep no other state.
 * - Arguments are borrowed for the call. The program's structs may gain fields at their ends.
 * - A call that fails returns a status and writes error->message. `error` is never NULL.
 * - Never print to standard output. */
#ifndef WEIR_PLUGIN_H
#define WEIR_PLUGIN_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef enum weir_plugin_param_type {
    WEIR_PLUGIN_REAL = 0,
    WEIR_PLUGIN_INT = 1, /* at most 2^53 in size */
    WEIR_PLUGIN_BOOL = 2,
    WEIR_PLUGIN_TEXT = 3
} weir_plugin_param_type;

/* `text` for WEIR_PLUGIN_TEXT, and otherwise `number`. The layout is final. */
typedef struct weir_plugin_value {
    double number;
    const char *text;
} weir_plugin_value;

/* The layout is final. */
typedef struct weir_plugin_param {
    const char *name, *help;
    weir_plugin_param_type type;
    bool required;
    weir_plugin_value
        fallback;    /* if a config gives none. A real's may be NaN, and a text's NULL. */
    double min, max; /* both 0: any number */
} weir_plugin_param;

/* What a state is made for. A number that does not apply is NaN, and such a text is "". */
typedef struct weir_plugin_setting {
    size_t size;
    void *context;                   /* the weir_plugin's */
    const weir_plugin_value *params; /* in the order in which they are described */
    /* For a method: count, sum, avg, quantile, or location for anything else whose variance falls
     * as 1 / sampled. For a bound the first four, where a count is a sum of ones if it serves
     * sums. For a sketch: count, sum, f0, f2, fk or rarity. */
    const char *query;
    const char *predicate; /* of a sketch: at_most or at_least */
    size_t series;         /* 1 for a sketch */
    const uint64_t
        *seeds;      /* of a shedder or sketch, by series, and below 2^53: all its randomness */
    double epsilon;  /* of a sketch */
    double delta;    /* of a sketch or bound */
    double min, max; /* of the stream's values; infinite if unknown, as to a shedder */
    double k;        /* the power of a sketch's fk */
    double q;        /* the level of a bound's quantile */
} weir_plugin_setting;

/* One window's samples. The arrays are by series. */
typedef struct weir_plugin_window {
    size_t size;
    size_t series;
    int64_t index;          /* of the window, from 0; for a bound, -1 */
    double start;           /* in seconds; NaN if unknown */
    const double *raw;      /* the Horvitz-Thompson answer; NaN if there is none */
    const double *variance; /* of its error; infinite if the sample cannot tell */
    const double *sampled;  /* the tuples behind it */
    const double *arrived;  /* the tuples offered to the shedder; NaN if nobody counted */
    const double *rate;
    /* With WEIR_PLUGIN_NEEDS_SAMPLES: each series' kept values, and their chances of being kept. */
    const size_t *counts;
    const double *const *values, *const *chances;
} weir_plugin_window;

/* Where answers go, by series. Those that a call does not make are NULL. */
typedef struct weir_plugin_answers {
    size_t size;
    double *estimate;   /* of a method or sketch; NaN for none */
    double *variance;   /* of a method; it may leave these alone, and they are then infinite */
    double *alarm;      /* of a method: 0 on entry, and set to 1 where it sees a change */
    double *low, *high; /* of a bound. A sketch may leave them alone. */
} weir_plugin_answers;

/* A whole pane: the tuples by which a window slides. */
typedef struct weir_plugin_pane {
    size_t size;
    double rate; /* the share to keep, on average */
    size_t count;
    const double *values;
    /* Call it for each tuple that a series keeps: positions count from 0, and rise in each series.
     * `chance` is the probability that it had of being kept. */
    weir_status (*keep)(const struct weir_plugin_pane *pane, size_t series, size_t position,
                        double chance, weir_error *error);
} weir_plugin_pane;

enum {
    WEIR_PLUGIN_NEEDS_SAMPLES = 1, /* a method or bound reads the kept values */
    WEIR_PLUGIN_HAS_ALARMS = 2,    /* a method's alarms are to be scored */
    /* A bound holds by a theorem, under independent draws; a sketch keeps (epsilon, delta). */
    WEIR_PLUGIN_GUARANTEED = 4,
    WEIR_PLUGIN_INDEPENDENT = 8 /* a shedder keeps each tuple by its own draw, at `rate` */
};

/* Set `size` to sizeof(weir_plugin). Of the last calls, set `estimate` for a method, `shed` for a
 * shedder, `interval` for a bound, or `update` and `query` for a sketch. */
typedef struct weir_plugin {
    size_t size;
    const char *name; /* letters, digits and _ */
    const char *help;
    const weir_plugin_param *params; /* at most 32, then one with no name; may be NULL */
    const char *queries;             /* those that it serves, as in "sum avg"; NULL for all */
    uint64_t flags;
    void *context;

    /* After a failed `create` there is no call of `destroy`. */
    weir_status (*create)(const weir_plugin_setting *setting, void **state, weir_error *error);
    void (*destroy)(void *state);
    /* Optional: the memory that the state holds. Without it the result says NaN. */
    double (*bytes)(void *state);

    /* Once for each window, in order. */
    weir_status (*estimate)(void *state, const weir_plugin_window *window,
                            const weir_plugin_answers *answers, weir_error *error);
    /* Once for each pane, in order. */
    weir_status (*shed)(void *state, const weir_plugin_pane *pane, weir_error *error);
    /* An interval that holds the exact answer with probability 1 - delta. It has no history: each
     * window gets a new state. */
    weir_status (*interval)(void *state, const weir_plugin_window *window,
                            const weir_plugin_answers *answers, weir_error *error);
    /* No array is NULL: keys are 0 and weights 1 where the stream has none. */
    weir_status (*update)(void *state, const uint64_t *keys, const double *values,
                          const double *weights, size_t count, weir_error *error);
    weir_status (*query)(void *state, double threshold, const weir_plugin_answers *answers,
                         weir_error *error);
} weir_plugin;

/* What the program looks for in the shared object: WEIR_PLUGINS(&first, &second); */
WEIR_API extern const weir_plugin *const weir_plugins[];
#define WEIR_PLUGINS(...) const weir_plugin *const weir_plugins[] = {__VA_ARGS__, NULL}

WEIR_END_DECLS

#endif

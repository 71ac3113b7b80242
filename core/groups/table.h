/* The inside of a table of groups. */
#ifndef WEIR_GROUPS_TABLE_H
#define WEIR_GROUPS_TABLE_H

#include "internal/groups.h"

/* A tuple that was kept with chance p stands for w = 1 / p - 1 dropped ones. Its value v is counted
 * from its group's origin. Its *mass* is what it stands for: w |v| for a total, and w for a mean.
 *
 * These sums are over some kept tuples of one group. The first four are all that history keeps. */
enum {
    SUM_MASS,
    SUM_MASS_SQUARED,
    SUM_FIRST,  /* w v */
    SUM_SECOND, /* w v^2 */
    HISTORY_SUMS,
    SUM_SAMPLED = HISTORY_SUMS, /* 1 */
    SUM_KEPT,                   /* v */
    SUM_KEPT_SIZE,              /* |v| */
    SUM_MASS_FIRST,             /* mass w v */
    SUM_MASS_SECOND,            /* mass w v^2; these two serve only a mean's raw variance */
    SAMPLE_SUMS
};

/* A *memory* weighs each earlier window by one more factor of its `keep`. Memory 0 keeps nothing.
 */
enum {
    MEMORIES = 5,
    MOST_PROBES = 1 << 14,
    MOST_PANES = 1000000
};
extern const double weir_group_keeps[MEMORIES];

typedef struct {
    uint64_t key;
    uint64_t expiry; /* it is forgotten when so many panes have closed */
    size_t entry;    /* its latest, which may since have gone */
    double origin;   /* for a mean its first value, so that squares do not cancel; else 0 */
    double window[SAMPLE_SUMS];
    double past[MEMORIES - 1][HISTORY_SUMS]; /* the panes before the window, from memory 1 on */
} group;

/* One group's tuples in one pane. */
typedef struct {
    uint64_t key, pane;
    double sums[SAMPLE_SUMS];
} pane_entry;

/* A tuple of the open pane, on which the memories will be tested. */
typedef struct {
    uint64_t key;
    double value, weight, units;
} probe;

/* What one memory says of all groups together. */
typedef struct {
    double sums[HISTORY_SUMS]; /* for a mean, FIRST counts from `origin`, and SECOND from each
                                  group's mean */
    double origin, freedom;
    double within,
        between; /* for a mean: the variance of values in a group, and of groups' means */
} pooled;

struct weir_groups {
    weir_heap heap;
    weir_form form;
    uint64_t panes, closed;
    double last_delta, last_critical; /* of the latest answer; not saved */

    group *groups; /* oldest first; the first `answered` were there at the last close */
    size_t count, answered, room;
    uint32_t *slots; /* 2 * room of them, by open addressing: a group's index plus one */

    pane_entry *entries; /* of the window that has ended and of the open pane, oldest first */
    size_t entry_count, entry_room;

    /* One of every `probe_step` tuples with a mass. The step doubles whenever they are too many. */
    probe *probes;
    size_t probe_count, probe_room;
    uint64_t probe_step, probed;

    double losses[MEMORIES];
    bool has_positive, has_negative; /* values, ever */
    /* For a mean, fading: the scatter of groups' values inside a window, and its degrees of
     * freedom. */
    double scatter, freedom;
    /* The table holds values times `magnification`, which follows from the largest of them. */
    double largest, magnification;

    /* These follow from the rest, at each close. */
    pooled pools[MEMORIES];
    size_t best;
    double kept, kept_size; /* of the window's whole sample */
};

/* NULL when memory runs out. */
weir_groups *weir_groups_new(weir_form form, uint64_t panes, const weir_allocator *allocator);

/* NULL if the table does not hold it. */
group *weir_group_of(const weir_groups *self, uint64_t key);

/* Whether it has an entry in the open pane. */
bool weir_group_is_open(const weir_groups *self, const group *one);

/* Appends a group that the table does not hold, or an entry for a group in a pane. */
WEIR_MUST_USE weir_status weir_group_append(weir_groups *self, uint64_t key, group **appended,
                                            weir_error *error);
WEIR_MUST_USE bool weir_entry_append(weir_groups *self, group *owner, uint64_t pane);

/* Adds the closed panes' entries to the groups' empty `window`s, and sets all that follows. */
void weir_groups_gather(weir_groups *self);

/* Chooses `best` by the losses. */
void weir_groups_choose(weir_groups *self);

/* One of a group's sums in a memory, the window included. */
static inline double remembered(const group *one, size_t memory, size_t sum)
{
    return one->window[sum] + (memory ? one->past[memory - 1][sum] : 0);
}

/* What differs between totals and means. */
typedef struct {
    void (*pool)(weir_groups *self);
    /* Adds to each memory's loss how badly it predicts each probe from all the other tuples. */
    void (*score)(weir_groups *self);
    weir_group_guess (*raw)(const group *one);
    weir_group_guess (*guess)(const weir_groups *self, const weir_whole *whole, size_t memory,
                              const group *one);
} group_model;

extern const group_model weir_group_totals, weir_group_means;

static inline const group_model *model_of(const weir_groups *self)
{
    return self->form == WEIR_FORM_MEAN ? &weir_group_means : &weir_group_totals;
}

#endif

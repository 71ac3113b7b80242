/* What the program also needs of a table of groups: answers for every group at little cost each. */
#ifndef WEIR_INTERNAL_GROUPS_H
#define WEIR_INTERNAL_GROUPS_H

#include "internal/method.h"

#include <weir/groups.h>

enum {
    WEIR_GROUP_BYTES = 300, /* roughly, with its share of the index and of one pane */
    WEIR_GROUP_LEASE = 32   /* the windows for which each appearance keeps a group in the table */
};

static inline bool weir_groups_serve(weir_form form)
{
    return form == WEIR_FORM_COUNT || form == WEIR_FORM_TOTAL || form == WEIR_FORM_MEAN;
}

/* Whether it is for this query and windows of so many panes. */
bool weir_groups_fit(const weir_groups *groups, const weir_query *query, size_t panes);

/* The group's index, or weir_groups_count if the table did not hold it at the last close. */
size_t weir_groups_find(const weir_groups *groups, uint64_t key);

/* What a group's part of the dropped tuples is judged by. */
typedef enum {
    WEIR_SPLIT_NOTHING, /* each group scales up its own sample */
    WEIR_SPLIT_SAMPLE,  /* this window's sample of all groups */
    WEIR_SPLIT_HISTORY
} weir_split_basis;

weir_split_basis weir_split_basis_of(const weir_method_type *type);

/* A method's answer for all groups together, to be divided among them. */
typedef struct {
    weir_split_basis basis;
    double estimate, sd;
} weir_whole;

/* A group's answer before a level is chosen for its interval. */
typedef struct {
    double estimate;
    double sampled;
    double expected; /* roughly, how many of its tuples were dropped */
    double sd;
    /* A total of a few large terms errs to one side. `grain` is the size of one term, and the flags
     * say which signs the terms can have. */
    double grain;
    bool can_rise, can_fall;
    /* With none of its mass in the sample it may have none at all, whatever history says. The
     * interval then reaches `kept`, its sum in the sample. */
    bool may_be_gone;
    double kept;
} weir_group_guess;

/* `index` may be weir_groups_count, for a group that the table does not hold. */
weir_group_guess weir_groups_guess(const weir_groups *groups, const weir_whole *whole,
                                   size_t index);

/* `critical` is the normal quantile of the level. */
weir_answer weir_group_answer(const weir_group_guess *guess, double critical);

#endif

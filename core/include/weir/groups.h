/* GROUP BY for SUM, COUNT and AVG. A method answers the query for all groups together, and one
 * shared table divides that answer among the groups.
 *
 *     for each batch of kept tuples that lie in one pane:
 *         weir_window_add(...) and weir_groups_add(...)
 *     at the end of the pane:
 *         weir_window_close(...) and weir_groups_close(...)
 *         if a window has ended: weir_method_update(...), then weir_groups_answer for any group
 *
 * A group is named by a 64-bit key. The table forgets a group that has long been absent from the
 * sample, so its memory follows the groups that are alive. docs/groups.md gives the method. */
#ifndef WEIR_GROUPS_H
#define WEIR_GROUPS_H

#include <weir/method.h>
#include <weir/shedder.h>

WEIR_BEGIN_DECLS

typedef struct weir_groups weir_groups;

/* The most groups that a table holds at one time. Each takes about 300 bytes. */
#define WEIR_GROUPS_MAX 5000000

typedef struct weir_groups_options {
    size_t size;
    const weir_allocator *allocator;
    int64_t panes; /* in a window, as in weir_window_options */
} weir_groups_options;

#define WEIR_GROUPS_OPTIONS_INIT                                                                   \
    {                                                                                              \
        sizeof(weir_groups_options), NULL, 1                                                       \
    }

/* Any query but SUM, COUNT and AVG gets WEIR_ERROR_MISMATCH. */
WEIR_API WEIR_MUST_USE weir_status weir_groups_create(const weir_query *query,
                                                      const weir_groups_options *options,
                                                      weir_groups **groups, weir_error *error);
WEIR_API void weir_groups_destroy(weir_groups *groups);

/* Adds to the open pane `count` tuples that were kept at `rate`, each with its group's key. For
 * COUNT, `values` may be NULL. After WEIR_ERROR_ARGUMENT nothing has been added; after
 * WEIR_ERROR_MEMORY or WEIR_ERROR_LIMIT, the tuples before the one that did not fit. */
WEIR_API WEIR_MUST_USE weir_status weir_groups_add(weir_groups *groups, double rate,
                                                   const uint64_t *keys, const double *values,
                                                   size_t count, weir_error *error);

/* The same for what any shedder has kept, with a key for each kept tuple. It heeds `chances`,
 * `passes` and `units`. */
WEIR_API WEIR_MUST_USE weir_status weir_groups_add_kept(weir_groups *groups, const weir_kept *kept,
                                                        const uint64_t *keys, weir_error *error);

/* Closes the open pane and opens the next. What follows is about the window that has then ended. */
WEIR_API void weir_groups_close(weir_groups *groups);

/* The groups that the table held at the last close, oldest first. A wrong index gives the key 0. */
WEIR_API size_t weir_groups_count(const weir_groups *groups);
WEIR_API uint64_t weir_groups_key(const weir_groups *groups, size_t index);

/* The tuples of that group in the window's sample. */
WEIR_API uint64_t weir_groups_sampled(const weir_groups *groups, uint64_t key);

/* One group's answer, with its interval at level 1 - delta. Any key will do, even one that was
 * never sampled. `method` must have just been updated with the same window, of all groups together.
 * With `raw`, the answer comes from the group's own sample. Other intervals for SUM and COUNT are
 * not symmetric, and `sd` is only their rough size. Fails with WEIR_ERROR_STATE before the first
 * window has ended. */
WEIR_API WEIR_MUST_USE weir_status weir_groups_answer(const weir_groups *groups,
                                                      const weir_method *method, uint64_t key,
                                                      double delta, weir_answer *answer,
                                                      weir_error *error);

/* Writes the saved form, open pane included, which is the same on every machine, and sets `length`
 * to its size. With a NULL `buffer` it only measures. If `capacity` is too small it sets `length`
 * all the same, and fails with WEIR_ERROR_LIMIT. */
WEIR_API WEIR_MUST_USE weir_status weir_groups_save(const weir_groups *groups, void *buffer,
                                                    size_t capacity, size_t *length,
                                                    weir_error *error);

/* Reads exactly what a save wrote. Cut or damaged bytes give WEIR_ERROR_CORRUPT. */
WEIR_API WEIR_MUST_USE weir_status weir_groups_load(const void *saved, size_t length,
                                                    const weir_allocator *allocator,
                                                    weir_groups **groups, weir_error *error);

WEIR_END_DECLS

#endif

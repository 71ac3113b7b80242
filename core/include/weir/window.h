/* Tumbling and sliding windows over a sampled stream.
 *
 * A window is `panes` panes in a row, and slides by one pane. A tuple's *position* says which pane
 * it is in: pane k holds the positions from k * slide up to, but without, (k + 1) * slide. For time
 * windows the position is the time, in any unit. For count windows it is the tuple's number in the
 * stream before shedding.
 *
 *     for each batch of tuples that lie in one pane:
 *         while (weir_window_is_due(window, position))
 *             close a pane, and give its summary, if there is one, to a method
 *         weir_window_add(...)
 *
 * A caller that cuts the panes itself needs only add and close. */
#ifndef WEIR_WINDOW_H
#define WEIR_WINDOW_H

#include <weir/query.h>

WEIR_BEGIN_DECLS

typedef struct weir_window weir_window;

typedef struct weir_window_options {
    size_t size;
    const weir_allocator *allocator;
    int64_t panes; /* from 1, a tumbling window, to 10^6 */
    int64_t slide; /* the positions in a pane; at least 1 */
} weir_window_options;

#define WEIR_WINDOW_OPTIONS_INIT                                                                   \
    {                                                                                              \
        sizeof(weir_window_options), NULL, 1, 1                                                    \
    }

WEIR_API WEIR_MUST_USE weir_status weir_window_create(const weir_query *query,
                                                      const weir_window_options *options,
                                                      weir_window **window, weir_error *error);
WEIR_API void weir_window_destroy(weir_window *window);

/* Adds to the open pane, as weir_summary_add does. A pane that gets no call is taken to be empty at
 * the rate of the last call, or 1 before the first. */
WEIR_API WEIR_MUST_USE weir_status weir_window_add(weir_window *window, double rate,
                                                   const double *values, size_t count,
                                                   weir_error *error);

/* The same, as weir_summary_add_kept and weir_summary_merge do. A pane that gets no call dropped
 * nothing if the last call had counted what it dropped, and is otherwise uncounted. */
WEIR_API WEIR_MUST_USE weir_status weir_window_add_kept(weir_window *window, const weir_kept *kept,
                                                        weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_window_add_summary(weir_window *window,
                                                           const weir_summary *summary,
                                                           weir_error *error);

/* Closes the open pane and opens the next. Sets *summary to that of the window that has just ended,
 * good until the next close; or to NULL while fewer than `panes` panes have been closed. */
WEIR_API WEIR_MUST_USE weir_status weir_window_close(weir_window *window,
                                                     const weir_summary **summary,
                                                     weir_error *error);

/* Whether `position` lies past the open pane. The first call says where the stream begins: the
 * open pane becomes the one that holds `position`. */
WEIR_API bool weir_window_is_due(weir_window *window, int64_t position);

/* The first position of the open pane. A tuple before it is late. After a close, the window that
 * has ended is the panes * slide positions before it. */
WEIR_API int64_t weir_window_position(const weir_window *window);

/* As for a summary. The loaded window has the same query, options, position and panes, the open one
 * included. */
WEIR_API WEIR_MUST_USE weir_status weir_window_save(const weir_window *window, void *buffer,
                                                    size_t capacity, size_t *length,
                                                    weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_window_load(const void *saved, size_t length,
                                                    const weir_allocator *allocator,
                                                    weir_window **window, weir_error *error);

WEIR_END_DECLS

#endif

/* Cuts a stream into panes: the slides of its windows. A window is `panes_per_window` in a row. */
#ifndef BENCH_SOURCES_PANES_H
#define BENCH_SOURCES_PANES_H

#include "sources/source.h"

typedef struct {
    bool by_time;
    int64_t slide; /* nanoseconds or tuples */
    int64_t panes_per_window;
    bool follows_zone; /* if its slide is whole days, they are those of the source's zone */
} window_shape;

extern const weir_descriptor window_descriptor;

bool window_shape_read(const config_node *window, window_shape *shape, failure *why);

/* Time panes are numbered from time 0. A slide of whole days counts the zone's local days. */
int64_t pane_of_time(const time_zone *zone, int64_t slide, int64_t time);
int64_t pane_start(const time_zone *zone, int64_t slide, int64_t pane);

/* How many panes the source has: exactly if it is a file or staged, else about. Fails at `window`
 * if there is no whole window, or more than the limit. */
bool panes_count(const source *stream, const window_shape *shape, const config_node *window,
                 int64_t *count, failure *why);

/* Some consecutive tuples of one pane. An empty pane is one piece with no tuples, and the piece
 * that closes a time pane may have none. The tuples of a last, partial count pane are not given. */
typedef struct {
    batch tuples;
    int64_t pane; /* from 0 */
    bool opens, closes;
    int64_t start;      /* nanoseconds: of the pane, or of a count pane's first tuple; else 0 */
    double rate_factor; /* constant within a pane */
    bool ended;         /* the stream is over, and this is no piece */
} pane_piece;

typedef struct pane_reader pane_reader;

pane_reader *panes_read(source *stream, int64_t trial, const window_shape *shape, failure *why);
bool panes_next(pane_reader *reader, pane_piece *piece, failure *why);
void panes_close(pane_reader *reader);

#endif

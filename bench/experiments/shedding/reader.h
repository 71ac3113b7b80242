/* Reads a trial's stream pane by pane, with its values magnified. The squares of tiny values would
 * underflow, so such a stream is multiplied by a power of two, which changes no digit. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_READER_H
#define BENCH_EXPERIMENTS_SHEDDING_READER_H

#include "experiments/shedding/plan.h"

/* 1 unless the values are tiny. It goes by their range or, if that is open, by the first of them.
 */
bool stream_magnification(const shedding_plan *plan, double *magnification, failure *why);

typedef struct {
    pane_reader *panes;
    double magnification;
    size_t columns;
    double *room; /* for a batch's values, unless the magnification is 1 */
    const double **values;
} stream_reader;

/* It must be closed even if this fails. */
bool stream_read(stream_reader *reader, const shedding_plan *plan, source *stream,
                 double magnification, int64_t trial, failure *why);
bool stream_next(stream_reader *reader, pane_piece *piece, failure *why);
void stream_close(stream_reader *reader);

#endif

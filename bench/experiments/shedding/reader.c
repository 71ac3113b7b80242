#include "experiments/shedding/reader.h"

#include <stdlib.h>

bool stream_magnification(const shedding_plan *plan, double *magnification, failure *why)
{
    *magnification = 1;
    if (plan->aggregate->form == WEIR_FORM_COUNT)
        return true;
    double largest = fmax(fabs(plan->facts.min), fabs(plan->facts.max));
    if (isinf(largest) || plan->facts.value_count > 1) {
        source_reader *reader = source_read(plan->stream, 0, why);
        batch first;
        bool ok = reader && source_next(reader, &first, why);
        largest = isinf(largest) ? 0 : largest;
        for (size_t at = 0; ok && at < plan->facts.value_count; at++)
            for (size_t i = 0; i < first.count; i++)
                largest = fmax(largest, fabs(first.values[at][i]));
        source_close(reader);
        if (!ok)
            return false;
    }
    *magnification = weir_magnification_for(largest);
    return true;
}

bool stream_read(stream_reader *reader, const shedding_plan *plan, source *stream,
                 double magnification, int64_t trial, failure *why)
{
    *reader = (stream_reader){.panes = panes_read(stream, trial, &plan->shape, why),
                              .magnification = magnification};
    if (magnification != 1) {
        reader->columns = plan->facts.value_count;
        reader->room = memory_new(reader->columns * BATCH_TUPLES, sizeof *reader->room);
        reader->values = memory_new(reader->columns, sizeof *reader->values);
    }
    return reader->panes != NULL;
}

bool stream_next(stream_reader *reader, pane_piece *piece, failure *why)
{
    if (!panes_next(reader->panes, piece, why))
        return false;
    if (!reader->room || piece->ended)
        return true;
    for (size_t at = 0; at < reader->columns; at++) {
        double *magnified = reader->room + at * BATCH_TUPLES;
        for (size_t i = 0; i < piece->tuples.count; i++)
            magnified[i] = piece->tuples.values[at][i] * reader->magnification;
        reader->values[at] = magnified;
    }
    piece->tuples.values = reader->values;
    return true;
}

void stream_close(stream_reader *reader)
{
    panes_close(reader->panes);
    free(reader->room);
    free(reader->values);
}

/* Reads files into a stream: each tuple with its rate, and whatever else says how it was sampled.
 */
#ifndef BENCH_LIVE_INTAKE_H
#define BENCH_LIVE_INTAKE_H

#include "live/keeper.h"
#include "sources/files/reader.h"

typedef enum {
    COLUMN_RATE,
    COLUMN_ONE_IN,
    COLUMN_UNITS,
    COLUMN_ARRIVED,
    SAMPLING_COLUMNS
} sampling_column;

typedef struct {
    const config_node *source; /* as in a config */
    const config_node *group_by;
    double rate;                                  /* unless a column gives it */
    const config_node *columns[SAMPLING_COLUMNS]; /* their names; NULL where there is none */
    bool may_be_empty;

    /* Set by intake_open. */
    file_reader *reader;
    const config_node *asked[SAMPLING_COLUMNS];
    size_t places[SAMPLING_COLUMNS]; /* in a batch's values */
    const char *packets;             /* a column that the user may have overlooked, or NULL */
    uint64_t multiples; /* the first rows, as long as their units are multiples of 1 / rate */
} intake;

/* Close `reader` whether or not it opens. */
bool intake_open(intake *self, const live_setting *setting, arena *memory, failure *why);

/* To the end of the input. `keeper` may be NULL. */
bool intake_read(intake *self, live_stream *stream, state_keeper *keeper, failure *why);

#endif

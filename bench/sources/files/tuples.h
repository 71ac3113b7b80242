/* Makes a batch of tuples from a block of rows. */
#ifndef BENCH_SOURCES_FILES_TUPLES_H
#define BENCH_SOURCES_FILES_TUPLES_H

#include "sources/files/roles.h"
#include "util/numbering.h"

typedef struct {
    role_uses roles;
    bool has_range;
    double min, max;
    source_facts facts;

    uint32_t *rows;        /* of each tuple, in its block */
    size_t rows_in_place;  /* so many of those are known to be 0, 1, 2, ... */
    const uint64_t *flows; /* the flow of each tuple */
    const double **values;
    uint8_t **flags;           /* for each condition */
    uint8_t *passes;           /* of the filter */
    numbering *categories;     /* for each feature, then the label */
    uint32_t **codes;          /* likewise */
    uint32_t *category_counts; /* likewise */
} tuple_maker;

/* `roles` must be planned. */
void tuples_prepare(tuple_maker *self, const source_request *request, arena *memory);

/* Converts the block's cells, decides its rows' fates, and gathers those that are kept. */
void tuples_make(tuple_maker *self, file_scan *scan, void *format_state, batch *made);

/* Numbers a batch that is about to be given out, and adds it to the facts. */
void tuples_count(tuple_maker *self, batch *given);

void tuples_free(tuple_maker *self);

/* Against the range that was asked for. It holds for the sums of flows, and not for their rows. */
bool tuples_check_value(const tuple_maker *self, double value, failure *why);

#endif

/* The parts that saved summaries, windows and methods share. A read that fails leaves its message
 * to weir_envelope_verdict. */
#ifndef WEIR_AGGREGATES_SAVED_H
#define WEIR_AGGREGATES_SAVED_H

#include "aggregates/summary.h"
#include "internal/saved_options.h"

#define WEIR_MOST_PANES 1000000

/* The query, and the panes in its window. */
void weir_write_query(weir_writer *writer, const weir_query *query, size_t panes);
WEIR_MUST_USE weir_status weir_read_query(weir_reader *reader, const weir_allocator *allocator,
                                          weir_query **query, size_t *panes);

/* Cells with their rates and basis: a summary's, or a row of a ring. */
void weir_write_cells(weir_writer *writer, const double *cells, size_t width, weir_rate_range rates,
                      const weir_basis *basis);
void weir_read_cells(weir_reader *reader, double *cells, size_t width, weir_rate_range *rates,
                     weir_basis *basis);

/* All that was added to a summary. It is read into an empty one of the same query. */
void weir_write_content(weir_writer *writer, const weir_summary *summary);
WEIR_MUST_USE weir_status weir_read_content(weir_reader *reader, weir_summary *summary);

#endif

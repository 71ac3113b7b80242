/* Reading the rows of a subject, a piece at a time. The rows of several results follow one another,
 * with the axis RUN and with every axis that any of them has. */
#ifndef BENCH_REPORT_SELECT_JOIN_H
#define BENCH_REPORT_SELECT_JOIN_H

#include "report/select/subject.h"

schema join_schemas(arena *memory, const subject_run *runs, size_t count);

/* A note for each run that lacks an axis of the others, and so has a row beside all its values. */
name_list join_notes(arena *memory, const subject *self);

/* An empty table with all the columns that its pieces can have, to destroy; NULL if no result has
 * that table. */
table *subject_outline(const subject *self, const char *table_name);

size_t subject_rows(const subject *self, const char *table_name);
name_list subject_tables(const subject *self, arena *memory);

/* Each piece has those of `columns` that the outline has, with its types. */
bool subject_scan(const subject *self, const char *table_name, name_list columns,
                  piece_visitor visit, void *context, failure *why);

#endif

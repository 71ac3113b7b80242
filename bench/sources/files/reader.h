/* Reads a source's files once, one after another, in any format. */
#ifndef BENCH_SOURCES_FILES_READER_H
#define BENCH_SOURCES_FILES_READER_H

#include "sources/files/listing.h"
#include "sources/options.h"

typedef struct file_reader file_reader;

/* `config` is a `source` map with a `file`; its `generate` and `dataset` are ignored. Relative
 * paths start at `folder`, which may be NULL. Checks that every file can be opened, and reads the
 * first as far as its column names. `config` must outlive the reader.
 *
 * An optional role is read if the config names its column; time also if a column is called time,
 * and a required value defaults to a column called value. */
file_reader *file_reader_open(const config_node *config, const char *folder,
                              const source_request *request, failure *why);

/* Tuples in file order, whatever their times; count 0 at the end. On a pipe it returns what has
 * arrived, and waits only if that is nothing. A source with no tuple at all fails at its end,
 * unless the request allows it. */
bool file_reader_next(file_reader *self, batch *next, failure *why);

/* Puts the file and line of a tuple of the last batch before the message, and returns false. */
bool file_reader_blame(file_reader *self, size_t tuple, failure *why);

/* For a tuple of the last batch that its user cannot take. With skip_malformed it is counted as
 * such; else this blames it, and returns false. */
bool file_reader_reject(file_reader *self, size_t tuple, failure *why);

/* Of a tuple of the last batch, with | between several columns. Good until the next call. */
const char *file_reader_group_name(file_reader *self, size_t tuple);

/* Those of the open file, as far as its format knows them. Good until the next batch. */
size_t file_reader_column_names(const file_reader *self, const char *const **names);

/* zone, has_time, has_weight, value_count and feature_count hold from the start. The rest describes
 * the tuples so far. */
const source_facts *file_reader_facts(const file_reader *self);

/* One record per file, complete at the end and good until the reader is closed. */
size_t file_reader_inputs(const file_reader *self, const input_record **records);

void file_reader_close(file_reader *self); /* accepts NULL */

#endif

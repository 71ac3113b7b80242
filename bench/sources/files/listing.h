/* The files that a source names, and the report of what became of their rows. */
#ifndef BENCH_SOURCES_FILES_LISTING_H
#define BENCH_SOURCES_FILES_LISTING_H

#include "sources/stream.h"

/* A record for each file, with its name, path and series. A name that is no file's, and that holds
 * one of * ? [, is a pattern. Checks that each can be read. `folder` may be NULL. */
bool inputs_list(arena *memory, const config_node *files, const char *folder,
                 input_record **records, size_t *count, failure *why);

/* What messages call it. */
const char *input_record_name(const input_record *record);

/* Such as "a.csv: 1000 rows read, 900 kept, 80 filtered, 20 missing". To free(). */
NEVER_NULL char *input_record_spell(const input_record *record);

/* Such a line for the record at *next, or for the whole series that starts there. Moves *next past
 * those. To free(). */
NEVER_NULL char *inputs_spell_next(const input_record *records, size_t count, size_t *next);

/* Says all those lines on standard error. */
void inputs_say(const input_record *records, size_t count);

#endif

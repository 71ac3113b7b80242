/* A source yields batches of tuples, in the roles that its user asks for. It hides whether they
 * are read or generated, and applies drift.
 *
 * open (checks the config, parses a file once) -> stage -> any number of readers -> unstage */
#ifndef BENCH_SOURCES_SOURCE_H
#define BENCH_SOURCES_SOURCE_H

#include "sources/catalog.h"

typedef struct source source;
typedef struct source_reader source_reader;

/* `drift` is a list of changes, or NULL. Cheap for a generated source, and for a file that the
 * catalog has seen: a grid may open 10^5. One thread at a time. The nodes must outlive the catalog.
 */
source *source_open(catalog *files, const config_node *config, const config_node *drift,
                    const source_request *request, failure *why);

/* For a kind that reads only times and values: refuses weights, and warns of other roles. */
bool source_check_plain_values(catalog *files, const config_node *config, failure *why);

/* The first staging changes them. A thread that may run beside it must take a copy. */
const source_facts *source_describe(const source *self);
source_facts source_copy_facts(const source *self);

typedef struct {
    uint64_t tuples;
    int64_t first_time, last_time;
} stream_extent;

/* Of one trial's stream, exactly. It makes the stream, unless that has been staged. */
bool source_measure(const source *self, int64_t trial, stream_extent *extent, failure *why);

/* Makes replay cheap: a stream that all trials share is generated, and drifted, once. Calls nest,
 * and may come from any thread; equal sources share the work. */
bool source_stage(source *self, failure *why);
void source_unstage(source *self);

/* Any number of readers, on any threads. `trial` matters only to a per-trial source. Reading an
 * unstaged source gives the same tuples, and writes no spool unless it must sort them by value. */
source_reader *source_read(source *self, int64_t trial, failure *why);
bool source_next(source_reader *reader, batch *next, failure *why); /* count 0 at the end */
void source_close(source_reader *reader);

/* Of a group that one of its batches held. From any thread; it lasts as long as the source. */
const char *source_group_name(source *self, uint64_t group);

/* What drift multiplies the sampling rate by at `time`, in this reader's stream. Times must not
 * decrease from call to call. */
double source_rate_factor(source_reader *reader, int64_t time);

/* Sets *changes to an array, to free(). */
size_t source_changes(const source *self, int64_t trial, stream_change **changes);

#endif

/* What the sources of one run share: the files that it has read, each parsed once into a spool
 * however many sources use it, and the warnings that it has given. */
#ifndef BENCH_SOURCES_CATALOG_H
#define BENCH_SOURCES_CATALOG_H

#include "sources/spool/spool.h"
#include "sources/stream.h"
#include "util/numbering.h"

typedef struct catalog catalog;

/* Relative paths start at `folder`. Sources live until the catalog is destroyed. */
catalog *catalog_create(const char *folder);
void catalog_destroy(catalog *self);

/* What every figure must say of the sources opened so far, or NULL. */
const char *catalog_note(const catalog *self);

/* The name of the zone to show the sources' times in. NULL unless they are all dates. */
const char *catalog_date_zone(const catalog *self);

/* A hash of all that the sources opened since the last call have read, in order. 0 if nothing. */
uint64_t catalog_take_digest(catalog *self);

/* A line on standard error for each file that was read, or for each series of many. */
void catalog_say_inputs(const catalog *self);

size_t catalog_input_count(const catalog *self);
const input_record *catalog_input(const catalog *self, size_t index);

/* The rest is for the code that opens sources. */

arena *catalog_memory(catalog *self);

/* Starts as {.identities.key_size = sizeof(uint64_t)}. */
typedef struct {
    numbering identities;
    const char **names; /* by number */
    size_t capacity;
} group_names;

/* A file or data set, spooled. Its numbers are the values, the further columns and the weight. */
typedef struct {
    const spool *tuples;
    source_facts facts;
    const group_names *groups;
    uint64_t digest; /* of its files and its zone */
    bool was_sorted;
} recording;

/* Parses what `config` names, unless it has done so for a like request. */
bool catalog_record(catalog *self, const config_node *config, const source_request *request,
                    recording *found, failure *why);

/* Says it, unless it has: a grid opens many like sources. */
void catalog_warn(catalog *self, const char *warning);

void catalog_note_stand_in(catalog *self);

/* Due for each opening of a source. `digest` is its recording's, or 0. */
void catalog_note_source(catalog *self, const source_facts *facts, uint64_t digest);

/* Holds one item, from any thread, and returns the one that it held. Either may be NULL. */
void *catalog_exchange(catalog *self, void *item);

/* Something that lives as long as the catalog, which then calls `release` on it. */
typedef struct {
    void *item;
    void (*release)(void *item);
} catalog_entry;

/* The place for what is made of this config, drift and request. It is empty at first. */
catalog_entry *catalog_find(catalog *self, const config_node *config, const config_node *drift,
                            const source_request *request);

#endif

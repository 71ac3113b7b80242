/* The inside of a catalog, for the code that opens sources. */
#ifndef BENCH_SOURCES_CATALOG_H
#define BENCH_SOURCES_CATALOG_H

#include "sources/source.h"
#include "sources/spool/spool.h"
#include "util/table.h"

/* Things by name. Starts as {0}. */
typedef struct {
    dictionary names;
    void **items;
    size_t capacity;
} shelf;

struct catalog {
    const char *folder;
    arena memory;
    shelf recordings, sources;
    dictionary input_lines, warnings;
    input_record *inputs;
    size_t input_capacity;
    bool read_standard_input, used_stand_in;
};

/* A file or data set, spooled. Its numbers are the values, the further columns and the weight. */
typedef struct {
    const spool *tuples;
    source_facts facts;
    bool was_sorted;
} recording;

/* Parses what `config` names, unless it has done so for a like request. */
bool catalog_record(catalog *self, const config_node *config, const source_request *request,
                    recording *found, failure *why);

/* Says it, unless it has: a grid opens many like sources. */
void catalog_warn(catalog *self, const char *warning);

/* Where the source of this config, drift and request is kept. It holds NULL at first. */
void **catalog_source_place(catalog *self, const config_node *config, const config_node *drift,
                            const source_request *request);

void source_release(source *self); /* what the catalog's arena does not hold */

#endif

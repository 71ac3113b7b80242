/* Finds times that lie far from the rest, as from a clock that was never set. */
#ifndef BENCH_SOURCES_STRAYS_H
#define BENCH_SOURCES_STRAYS_H

#include "sources/spool/spool.h"
#include "sources/stream.h"

/* `by_time` is in time order. Adds a warning to `words` if it has strays. */
bool strays_describe(const spool *by_time, const source_facts *facts, text *words, failure *why);

#endif

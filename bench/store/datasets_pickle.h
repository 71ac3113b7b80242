/* pandas keeps the names of a table's columns in an attribute, as a pickled list. */
#ifndef BENCH_STORE_DATASETS_PICKLE_H
#define BENCH_STORE_DATASETS_PICKLE_H

#include "util/memory.h"

/* Reads a list of texts and integers in pickle's protocol 0, as UTF-8. Returns 0 for all else. */
size_t pickled_names(const char *pickle, arena *memory, const char ***names);

#endif

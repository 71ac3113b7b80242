/* Files that weir does not read, or not as they were asked for, known by their first bytes. */
#ifndef BENCH_SOURCES_FILES_FOREIGN_H
#define BENCH_SOURCES_FILES_FOREIGN_H

#include "util/span.h"

/* What such a file is, and a way to read it. NULL for any other file. */
const char *foreign_cause(span start);

#endif

#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "report/select/names.h"

/* One page, `path`, that needs no other file. A figure or table that fails leaves its message on
 * the page, which is still written; `why` is then the first of them. */
bool report_write(name_list result_files, const char *path, size_t threads, failure *why);

#endif

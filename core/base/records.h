#ifndef WEIR_BASE_RECORDS_H
#define WEIR_BASE_RECORDS_H

#include <stddef.h>
#include <stdint.h>

/* Sorts records in place by their first member, and ties by their second. Both are uint64_t, and
 * `size` is a multiple of 8 from 16 to 32. It allocates nothing and is not stable. */
void weir_sort_records(void *records, size_t count, size_t size);

/* How many of such sorted records have a first member of at most `bound`. */
size_t weir_count_records_to(const void *records, size_t count, size_t size, uint64_t bound);

#endif

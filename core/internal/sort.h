#ifndef WEIR_INTERNAL_SORT_H
#define WEIR_INTERNAL_SORT_H

#include "internal/heap.h"

/* Sets order[rank] to the index of the value with that rank, from the least. Equal values keep
 * their order. Takes linear time. Returns false if `scratch` runs out. */
WEIR_MUST_USE bool weir_sort_order(const double *values, size_t count, weir_heap *scratch,
                                   size_t *order);

#endif

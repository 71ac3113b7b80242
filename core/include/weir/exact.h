/* Exact answers behind the interface of correlated.h: the yardstick for every sketch. */
#ifndef WEIR_EXACT_H
#define WEIR_EXACT_H

#include <weir/correlated.h>

WEIR_BEGIN_DECLS

/* For F0 it keeps each key's least value in a hash map. For the other aggregates it keeps every
 * tuple, and the first query after an update sorts a copy of them. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_exact(
    const weir_correlated_options *options, weir_correlated **sketch, weir_error *error);

WEIR_END_DECLS

#endif

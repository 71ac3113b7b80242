#include "internal/correlated.h"

static const weir_descriptor *const entries[] = {
#define METHOD(name) &weir_##name##_correlated.descriptor,
#include "correlated/table.def"
#undef METHOD
    NULL};

const weir_registry weir_correlated_methods = {
    "correlated method", "summaries that take their predicate at query time", entries};

const char *const weir_correlated_aggregate_names[] = {
    "count", "sum", "f0", "f2", "fk", "custom", "rarity", "heavy_hitters", NULL};
const char *const weir_predicate_names[] = {"at_most", "at_least", "between", NULL};
const char *const weir_value_type_names[] = {"real", "int", "uint", NULL};

/* What the built-in components are tested for, as checks that a user can run on a plug-in. */
#ifndef BENCH_PLUGINS_CONTRACT_H
#define BENCH_PLUGINS_CONTRACT_H

#include "plugins/instance.h"

typedef enum {
    VERDICT_OK,
    VERDICT_NOTE, /* worth knowing, but no breach */
    VERDICT_FAILED
} verdict;

/* One check of one component, with its default parameters unless the user gave others. */
typedef struct {
    const adapter_options *options;
    const char *query;
    arena *memory;
    weir_error error; /* a call's failure, or the words of the verdict */
} examination;

typedef struct {
    const char *name;
    verdict (*run)(examination *self);
} contract_check;

/* Each ends with {0}. */
extern const contract_check method_contract[], bound_contract[], shedder_contract[],
    sketch_contract[];

#define conclude(self, found, ...)                                                                 \
    (snprintf((self)->error.message, sizeof(self)->error.message, __VA_ARGS__), (found))

/* Whether so many misses are too many for the chance `delta`. A sound plug-in is accused once in
 * 10,000 times. */
bool too_many_misses(size_t misses, size_t tries, double delta);

#endif

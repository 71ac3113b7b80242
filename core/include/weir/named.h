/* Components by the names that configs use, and descriptions of their parameters. It is for
 * bindings to other languages, which then need not repeat a struct or a default. A C program is
 * better served by the typed constructors, where a mistake is a compile error. */
#ifndef WEIR_NAMED_H
#define WEIR_NAMED_H

#include <weir/bound.h>
#include <weir/correlated.h>
#include <weir/method.h>
#include <weir/shedder.h>

WEIR_BEGIN_DECLS

typedef enum weir_family {
    WEIR_FAMILY_QUERY = 0,
    WEIR_FAMILY_METHOD = 1,
    WEIR_FAMILY_SHEDDER = 2, /* each also has the parameters seed, stream and trial */
    WEIR_FAMILY_BOUND = 3,   /* they have none here: see weir_bound_values */
    WEIR_FAMILY_SKETCH = 4   /* each also has those of weir_correlated_options */
} weir_family;

/* Of a component, or of a parameter. Its texts are constants. */
typedef struct weir_description {
    size_t size;
    const char *name, *help;
    const char *type;           /* int, real, reals, bool, choice or seed; "" for a component */
    const char *const *choices; /* of a choice, ending with NULL */
    double min, max;            /* infinite where there is no limit; an end may be excluded */
    double fallback; /* the default, or the index of the default choice; NaN if there is none */
    uint64_t required;
} weir_description;

#define WEIR_DESCRIPTION_INIT                                                                      \
    {                                                                                              \
        sizeof(weir_description), NULL, NULL, NULL, NULL, 0, 0, 0, 0                               \
    }

/* Describes parameter number `index` of the component, from 0; or, if `component` is NULL, that
 * component of the family. Past the last it fails with WEIR_ERROR_LIMIT. */
WEIR_API WEIR_MUST_USE weir_status weir_describe(weir_family family, const char *component,
                                                 size_t index, weir_description *description,
                                                 weir_error *error);

/* A parameter's value. `text` is a choice, `auto`, or a seed in decimal. If it is NULL the value is
 * `count` numbers; a bool is 0 or 1. The layout is final. */
typedef struct weir_named_value {
    const char *name, *text;
    const double *numbers;
    size_t count;
} weir_named_value;

/* As the typed constructors, with the defaults for whatever the `count` values leave out. */
WEIR_API WEIR_MUST_USE weir_status weir_query_create_named(const char *name,
                                                           const weir_named_value *values,
                                                           size_t count,
                                                           const weir_allocator *allocator,
                                                           weir_query **query, weir_error *error);
WEIR_API WEIR_MUST_USE weir_status
weir_method_create_named(const char *name, const weir_named_value *values, size_t count,
                         const weir_allocator *allocator, weir_method **method, weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_named(
    const char *name, const weir_named_value *values, size_t count, const weir_allocator *allocator,
    weir_shedder **shedder, weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_named(
    const char *name, const weir_named_value *values, size_t count, const weir_allocator *allocator,
    weir_correlated **sketch, weir_error *error);

WEIR_API WEIR_MUST_USE weir_status weir_bound_named(const char *name, weir_bound *bound,
                                                    weir_error *error);

WEIR_END_DECLS

#endif

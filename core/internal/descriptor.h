/* A component describes its parameters once. Validation, configs, `weir list` and the reference
 * page all read that description. */
#ifndef WEIR_INTERNAL_DESCRIPTOR_H
#define WEIR_INTERNAL_DESCRIPTOR_H

#include <weir/base.h>

typedef enum {
    WEIR_PARAM_INT,      /* int64_t */
    WEIR_PARAM_REAL,     /* double; a default of NaN means "not given" */
    WEIR_PARAM_REALS,    /* weir_real_list: one number or a list of them */
    WEIR_PARAM_BOOL,     /* bool */
    WEIR_PARAM_CHOICE,   /* an enum whose values index `choices` */
    WEIR_PARAM_SEED,     /* uint64_t */
    WEIR_PARAM_DURATION, /* int64_t nanoseconds; `min` and `max` are in seconds */
    WEIR_PARAM_TEXT,     /* const char * */
    WEIR_PARAM_NODE      /* const config_node *: a part of a config that its owner reads itself */
} weir_param_type;

#define WEIR_LIST_MAX 100

typedef struct {
    size_t count;
    double items[WEIR_LIST_MAX];
} weir_real_list;

typedef struct {
    const char *name;
    weir_param_type type;
    size_t offset;
    double min, max;           /* both 0: any finite number. Either may be infinite. */
    bool above_min, below_max; /* that end is excluded */
    bool required;
    const char *const *choices; /* ends with NULL */
    const char *help;
    bool inverted;  /* a flag that is stored as its opposite, so that its default is a zero */
    bool automatic; /* an INT that may also be `auto`, which is stored as -1 */
} weir_param;

/* The first member of whatever a folder's table.def lists, so that the two convert by a cast. */
typedef struct {
    const char *name;
    const char *help;
    const weir_param *params; /* ends with {0}; may be NULL */
    size_t options_size;
    const void *defaults; /* an options struct; NULL for all zeros. Defaults are always valid. */
} weir_descriptor;

/* One folder's table.def. */
typedef struct {
    const char *name; /* singular, as in "unknown method" */
    const char *help;
    const weir_descriptor *const *entries; /* ends with NULL */
} weir_registry;

/* NULL if there is none. */
const weir_descriptor *weir_registry_find(const weir_registry *registry, const char *name);

/* Whether `value` is finite and within the parameter's range. */
bool weir_param_allows(const weir_param *param, double value);

/* The range in words, such as "above 0 and at most 1". */
typedef struct {
    char text[96];
} weir_range_text;
weir_range_text weir_param_range(const weir_param *param);

/* Fills `options` with the defaults, lays the caller's struct over them, and checks every range.
 * `given` begins with its size_t size, and may be NULL. It may be from an older header, or from a
 * newer one if the fields that this release does not know are all zero. */
WEIR_MUST_USE weir_status weir_options_load(const weir_descriptor *descriptor, const void *given,
                                            void *options, weir_error *error);

/* Refuses a caller's struct that is NULL, or whose size is below `least`: that of the release in
 * which it first stood. `name` is the argument's. */
WEIR_MUST_USE weir_status weir_struct_check(const void *given, size_t least, const char *name,
                                            weir_error *error);

/* Refuses a caller's input struct that sets a field past the `known` bytes of this release's. */
WEIR_MUST_USE weir_status weir_tail_check(const void *given, size_t known, const char *name,
                                          weir_error *error);

/* The size of a struct as far as the end of that member. */
#define WEIR_SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof((type *)0)->member)

/* Copies a result to a caller's struct that has passed weir_struct_check, as far as both reach. */
void weir_result_store(const void *result, size_t result_size, void *given);

#endif

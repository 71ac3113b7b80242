/* Methods for correlated COUNT, SUM, F2, F3 and F4. Their handles are those of correlated.h. */
#ifndef WEIR_MOMENTS_H
#define WEIR_MOMENTS_H

#include <math.h>
#include <weir/correlated.h>

WEIR_BEGIN_DECLS

typedef enum weir_tree_profile {
    WEIR_TREE_LEAN = 0,  /* bounds the effect on the answer of what straddles a threshold */
    WEIR_TREE_STRICT = 1 /* bounds its size, which holds against any order of arrival */
} weir_tree_profile;

typedef struct weir_tree_options {
    size_t size;
    weir_tree_profile profile; /* COUNT and SUM are always strict */
    int64_t max_keys;          /* an upper bound on the distinct keys, which sizes F3 and F4 */
    int64_t width;             /* cells of a whole-stream sketch; 0 derives it from the promise */
} weir_tree_options;

#define WEIR_TREE_OPTIONS_INIT                                                                     \
    {                                                                                              \
        sizeof(weir_tree_options), WEIR_TREE_LEAN, 500000, 0                                       \
    }

/* One tree over the values that stores each tuple once. It is smaller and faster than `multilevel`,
 * and its COUNT and SUM are always within epsilon. */
WEIR_API WEIR_MUST_USE weir_status
weir_correlated_create_tree(const weir_correlated_options *options, const weir_tree_options *tree,
                            weir_correlated **sketch, weir_error *error);

typedef struct weir_block_tree_options {
    size_t size;
} weir_block_tree_options;

#define WEIR_BLOCK_TREE_OPTIONS_INIT                                                               \
    {                                                                                              \
        sizeof(weir_block_tree_options)                                                            \
    }

/* The tree for F2 alone, in about half the memory. Its estimates depend a little on how the
 * stream is cut into calls. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_block_tree(
    const weir_correlated_options *options, const weir_block_tree_options *tree,
    weir_correlated **sketch, weir_error *error);

typedef struct weir_multilevel_options {
    size_t size;
    /* The range of the values, or NaN. Values outside it are taken, but less accurately. Without a
     * range the method needs many times the buckets. F0 needs none. */
    double min, max;
    int64_t buckets;   /* the most that a level holds, the paper's alpha; 0 derives it */
    double growth;     /* a level's buckets close at this many times the mass of those below */
    double min_weight; /* SUM is accurate only if no weight lies between 0 and this */
    int64_t max_keys;  /* as for the tree */
    int64_t width;     /* as for the tree */
} weir_multilevel_options;

#define WEIR_MULTILEVEL_OPTIONS_INIT                                                               \
    {                                                                                              \
        sizeof(weir_multilevel_options), NAN, NAN, 0, 2, 1, 500000, 0                              \
    }

/* The method of Tirthapura and Woodruff (ICDE 2012): their reduction for COUNT, SUM, F2, F3 and F4,
 * and their sampling by levels for F0. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_multilevel(
    const weir_correlated_options *options, const weir_multilevel_options *multilevel,
    weir_correlated **sketch, weir_error *error);

WEIR_END_DECLS

#endif

/* The method `tree`, whose leaves test each tuple against a limit. tree.h has the idea. */
#include "correlated/tree/tree.h"

#include "base/error.h"

#include <weir/moments.h>

enum {
    STRETCH = 256,
    TYPICAL_NODES = 100
};

static void configure(weir_tree *tree, const weir_correlated_setup *setup)
{
    const weir_tree_options *options = setup->method_options;
    tree->family = weir_moment_family_for(setup, options->max_keys, options->width);
    bool sums = tree->family.k == 1;
    tree->strict = sums || options->profile == WEIR_TREE_STRICT;
    /* Sums have no noise, and may spend all of epsilon but a margin for rounding. */
    tree->spread = 1 + setup->options.epsilon * (sums ? 0.999 : 0.5);
    tree->clamp = tree->spread;
    tree->theta = pow(tree->spread, 2 / setup->options.k) - 1;
}

static double footprint(const weir_correlated_setup *setup)
{
    const weir_tree_options *options = setup->method_options;
    double counters = weir_moment_counters(&setup->options, options->max_keys, options->width);
    return (counters + sizeof(weir_tree_node)) * TYPICAL_NODES * 0.2 / setup->options.epsilon;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    configure(state, setup);
    return weir_tree_start(state) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    configure(state, setup);
    return weir_tree_load(state, reader) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

/* Whether the leaf is open and stays within its limit. One that turns a tuple away is shut, or it
 * would go on taking just those that cancel. */
static inline bool admits(const weir_tree *tree, weir_tree_node *leaf, weir_located_tuple tuple)
{
    if (!leaf || leaf->limit < 0)
        return false;
    double estimate = tree->family.k == 1
                          ? leaf->sketch.estimate + tuple.weight
                          : weir_moment_f2_with(&leaf->sketch, tuple.cell, tuple.weight);
    if (estimate <= leaf->limit)
        return true;
    leaf->limit = WEIR_TREE_SHUT;
    return false;
}

/* Takes some of the batch from `next` on, and moves `next` past that. All addresses are found
 * first, so that no tuple waits for the one before; a stretch therefore ends when any of them may
 * have moved. */
static inline __attribute__((always_inline)) bool insert_stretch(weir_tree *tree,
                                                                 const weir_correlated_batch *batch,
                                                                 const uint64_t *all_cells,
                                                                 size_t *next, bool is_plain_f2)
{
    const weir_sketch_family *family = &tree->family.base;
    const uint64_t *values = batch->values + *next, *cells = all_cells + *next;
    const double *weights = batch->weights && !is_plain_f2 ? batch->weights + *next : NULL;
    size_t count = batch->count - *next < STRETCH ? batch->count - *next : STRETCH;
    weir_tree_node *leaves[STRETCH];
    unsigned char *words[STRETCH];
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(batch->upcoming[i % 2] + *next + i);
        weir_tree_node *leaf = leaves[i] = weir_tree_find_leaf(tree, values[i]);
        if (is_plain_f2)
            words[i] = leaf ? weir_moment_word(&leaf->sketch, cells[i]) : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        weir_tree_node *leaf = leaves[i];
        if (is_plain_f2 && words[i] &&
            weir_moment_add_at(&leaf->sketch, words[i], cells[i], leaf->limit)) {
            weir_tree_note_value(leaf, values[i]);
            continue;
        }
        weir_located_tuple tuple = {values[i], cells[i], weights ? weights[i] : 1};
        if (admits(tree, leaf, tuple)) {
            weir_tree_note_value(leaf, tuple.value);
            if (tree->family.k == 1)
                leaf->sketch.estimate += tuple.weight;
            else if (!family->add(family, &leaf->sketch, tuple.cell, tuple.weight))
                return false;
            if (is_plain_f2 && words[i])
                count = i + 1;
            continue;
        }
        tree->raws[tree->raw_count++] = tuple;
        if (tree->raw_count == tree->raw_capacity) {
            *next += i + 1;
            return weir_tree_sweep(tree);
        }
    }
    *next += count;
    return true;
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    weir_tree *tree = state;
    uint64_t cells[WEIR_CORRELATED_BATCH];
    tree->family.base.locate(&tree->family.base, batch->keys, batch->count, cells);
    bool is_plain_f2 = tree->family.k == 2 && !batch->weights;
    for (size_t next = 0; next < batch->count;)
        if (!(is_plain_f2 ? insert_stretch(tree, batch, cells, &next, true)
                          : insert_stretch(tree, batch, cells, &next, false)))
            return WEIR_FAIL_MEMORY(error);
    return WEIR_OK;
}

static weir_status query_range(void *state, weir_code_range range, weir_correlated_answer *answer,
                               weir_error *error)
{
    return weir_tree_answer(state, NULL, 0, range, answer) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status merge(void *state, const void *other, weir_error *error)
{
    return weir_tree_merge(state, other) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

#define OPERATIONS                                                                                 \
    .state_size = sizeof(weir_tree), .footprint = footprint, .init = init,                         \
    .release = weir_tree_release, .update = update, .query_range = query_range, .merge = merge,    \
    .save = weir_tree_save, .load = load

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    static const weir_correlated_engine sums = {.promise = WEIR_PROMISE_CERTAIN, OPERATIONS};
    static const weir_correlated_engine moments = {
        .promise = WEIR_PROMISE_PROBABLE, .takes_medians = true, OPERATIONS};
    if (!weir_moment_serves(options))
        return NULL;
    return options->k == 1 ? &sums : &moments;
}

static void declare_stream(void *method_options, const weir_stream_outline *stream)
{
    if (stream->keys)
        ((weir_tree_options *)method_options)->max_keys = stream->keys;
}

static const char *const profiles[] = {"lean", "strict", NULL};

static const weir_param params[] = {{.name = "profile",
                                     .type = WEIR_PARAM_CHOICE,
                                     .offset = offsetof(weir_tree_options, profile),
                                     .choices = profiles,
                                     .help = "strict holds against any order of arrival, and takes "
                                             "more space; COUNT and SUM are always strict"},
                                    WEIR_MOMENT_PARAMS(weir_tree_options),
                                    {0}};

static const weir_tree_options defaults = WEIR_TREE_OPTIONS_INIT;

const weir_correlated_method weir_tree_correlated = {
    {"tree", "one tree of sketches over the values, holding each tuple once", params,
     sizeof defaults, &defaults},
    "count, sum, f2, and fk with k = 3 or 4",
    engine_for,
    declare_stream};

weir_status weir_correlated_create_tree(const weir_correlated_options *options,
                                        const weir_tree_options *tree, weir_correlated **sketch,
                                        weir_error *error)
{
    return weir_correlated_create(&weir_tree_correlated, options, tree, sketch, error);
}

/* The tree's updates, queries and merges. tree.h has the idea. */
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
    weir_tree *tree = state;
    configure(tree, setup);
    weir_heap *heap = setup->heap;
    tree->raw_capacity = weir_tree_buffer_size(tree);
    tree->raws = weir_heap_take(heap, tree->raw_capacity, sizeof *tree->raws);
    tree->nodes = weir_heap_take(heap, 0, sizeof *tree->nodes);
    return tree->raws && tree->nodes && weir_tree_index_leaves(tree) ? WEIR_OK
                                                                     : WEIR_FAIL_MEMORY(error);
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    configure(state, setup);
    return weir_tree_load(state, reader) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static void release(void *state)
{
    weir_tree *tree = state;
    weir_heap *heap = tree->family.base.heap;
    weir_tree_release_nodes(tree, tree->nodes, tree->node_count);
    weir_heap_free(heap, tree->raws, tree->raw_capacity, sizeof *tree->raws);
    weir_heap_free(heap, tree->leaf_lows, tree->leaf_count, sizeof *tree->leaf_lows);
    weir_heap_free(heap, tree->leaves, tree->leaf_count, sizeof *tree->leaves);
}

/* NULL if no leaf covers the value. */
static inline weir_tree_node *find_leaf(const weir_tree *tree, uint64_t value)
{
    uint64_t shortcut = (value >> tree->shortcut_bits) - tree->first_shortcut;
    if (__builtin_expect(shortcut < WEIR_TREE_SHORTCUTS && tree->shortcuts[shortcut], true))
        return &tree->nodes[tree->shortcuts[shortcut] - 1];
    if (!tree->leaf_count || value < tree->leaf_lows[0])
        return NULL;
    size_t at = 0;
    for (size_t range = tree->leaf_count; range > 1; range -= range / 2)
        at = tree->leaf_lows[at + range / 2] <= value ? at + range / 2 : at;
    return value <= tree->leaves[at]->high ? tree->leaves[at] : NULL;
}

static inline void note_value(weir_tree_node *leaf, uint64_t value)
{
    if (__builtin_expect(value < leaf->least, false))
        leaf->least = value;
    if (__builtin_expect(value > leaf->largest, false))
        leaf->largest = value;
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
        weir_tree_node *leaf = leaves[i] = find_leaf(tree, values[i]);
        if (is_plain_f2)
            words[i] = leaf ? weir_moment_word(&leaf->sketch, cells[i]) : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        weir_tree_node *leaf = leaves[i];
        if (is_plain_f2 && words[i] &&
            weir_moment_add_at(&leaf->sketch, words[i], cells[i], leaf->limit)) {
            note_value(leaf, values[i]);
            continue;
        }
        weir_located_tuple tuple = {values[i], cells[i], weights ? weights[i] : 1};
        if (admits(tree, leaf, tuple)) {
            note_value(leaf, tuple.value);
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

static void add_selected(const weir_tree *tree, uint64_t threshold, weir_sketch *sum)
{
    for (size_t i = 0; i < tree->node_count; i++)
        if (tree->nodes[i].largest <= threshold)
            weir_moment_accumulate(&tree->family, sum, &tree->nodes[i].sketch);
    for (size_t first = 0, end = 0; first < tree->raw_count; first = ++end) {
        while (end < tree->raw_count && tree->raws[end].value <= threshold)
            end++;
        if (end > first)
            weir_moment_accumulate_tuples(&tree->family, sum, tree->raws + first, end - first,
                                          INFINITY);
    }
}

/* Returns the share of the straddlers that would be selected if their values were even. */
static double add_straddlers(const weir_tree *tree, uint64_t threshold, weir_sketch *sum)
{
    double selected = 0, all = 0;
    for (size_t i = 0; i < tree->node_count; i++) {
        const weir_tree_node *node = &tree->nodes[i];
        if (node->least > threshold || node->largest <= threshold)
            continue;
        weir_moment_accumulate(&tree->family, sum, &node->sketch);
        /* A small part of an F3 or F4 sketch is too noisy to weigh by. */
        double mass = tree->family.k <= 2 ? weir_tree_norm(tree, &node->sketch) : 1;
        selected += mass * (((double)(threshold - node->least) + 1) /
                            ((double)(node->largest - node->least) + 1));
        all += mass;
    }
    return all > 0 ? selected / all : 0;
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    const weir_tree *tree = state;
    const weir_sketch_family *family = &tree->family.base;
    weir_sketch sum = {0};
    if (!family->make_roomy(family, &sum))
        return WEIR_FAIL_MEMORY(error);
    add_selected(tree, threshold, &sum);
    double least = fmax(0, sum.estimate);
    double share = add_straddlers(tree, threshold, &sum);
    double most = fmax(least, sum.estimate);
    family->release(family, &sum);

    /* Between these two, an estimate is within `spread` of both ends. */
    double safe_low = most / tree->spread, safe_high = least * tree->spread;
    answer->doubtful = safe_low > safe_high;
    answer->estimate = answer->doubtful
                           ? sqrt(least) * sqrt(most)
                           : fmin(fmax(least + share * (most - least), safe_low), safe_high);
    weir_sketch_bracket(family, least, most, answer);
    return WEIR_OK;
}

static bool add_node(const weir_tree *tree, weir_tree_node *into, const weir_tree_node *from)
{
    into->least = from->least < into->least ? from->least : into->least;
    into->largest = from->largest > into->largest ? from->largest : into->largest;
    into->rung = from->rung > into->rung ? from->rung : into->rung;
    return tree->family.base.merge(&tree->family.base, &into->sketch, &from->sketch);
}

static size_t count_intervals(const weir_tree *one, const weir_tree *other)
{
    size_t count = 0, mine = 0, theirs = 0;
    for (; mine < one->node_count && theirs < other->node_count; count++) {
        bool mine_first = weir_tree_precedes(&one->nodes[mine], &other->nodes[theirs]);
        mine += !weir_tree_precedes(&other->nodes[theirs], &one->nodes[mine]);
        theirs += !mine_first;
    }
    return count + one->node_count - mine + other->node_count - theirs;
}

/* Nodes on the same interval add; the others interleave. */
static bool merge_nodes(weir_tree *tree, const weir_tree *other)
{
    size_t count = count_intervals(tree, other);
    weir_tree_node *nodes = weir_heap_new(tree->family.base.heap, count, sizeof *nodes);
    weir_tree_node *mine = tree->nodes, *mine_end = mine + tree->node_count;
    const weir_tree_node *theirs = other->nodes, *theirs_end = theirs + other->node_count;
    bool done = nodes != NULL;
    for (size_t i = 0; done && i < count; i++) {
        if (mine < mine_end && (theirs == theirs_end || !weir_tree_precedes(theirs, mine))) {
            nodes[i] = *mine;
            mine++->sketch = (weir_sketch){0};
        } else {
            nodes[i] = *theirs;
            nodes[i].sketch = (weir_sketch){0};
        }
        if (theirs < theirs_end && !weir_tree_precedes(&nodes[i], theirs))
            done = add_node(tree, &nodes[i], theirs++);
    }
    weir_tree_release_nodes(tree, tree->nodes, tree->node_count);
    tree->nodes = nodes;
    tree->node_count = count;
    return done;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    weir_tree *tree = state;
    const weir_tree *other = other_state;
    size_t count = tree->raw_count + other->raw_count;
    weir_located_tuple *raws = weir_heap_resize(tree->family.base.heap, tree->raws,
                                                tree->raw_capacity, count, sizeof *raws);
    if (!raws)
        return WEIR_FAIL_MEMORY(error);
    memcpy(raws + tree->raw_count, other->raws, other->raw_count * sizeof *raws);
    tree->raws = raws;
    tree->raw_count = tree->raw_capacity = count;
    return merge_nodes(tree, other) && weir_tree_sweep(tree) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

#define OPERATIONS                                                                                 \
    .state_size = sizeof(weir_tree), .footprint = footprint, .init = init, .release = release,     \
    .update = update, .query = query, .merge = merge, .save = weir_tree_save, .load = load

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

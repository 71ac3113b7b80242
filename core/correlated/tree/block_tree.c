/* Correlated F2 by the tree of tree.h, with two changes.
 *
 * Its sketches are those of sketches/blocks.h, which need under half the counters. And it adds
 * first and checks afterwards. A limit that is set in advance must assume that all new mass lines
 * up with what lies left of the leaf, so it shuts leaves early and sends many tuples through the
 * sweep. Here a stride of a few thousand tuples goes into the open leaves unchecked, and an audit
 * then tests each leaf against the lean rule. One that fails gives its new tuples back to the
 * buffer, and is shut.
 *
 * So a leaf keeps a stride's tuples only if the lean rule then holds. As for `tree`, the promise is
 * measured and not proved. An update is one look-up and one vector addition. */
#include "correlated/tree/tree.h"

#include "base/error.h"
#include "sketches/blocks.h"

#include <weir/moments.h>

enum {
    /* Measured: at 256 counters, shorter strides spend their time in audits, and longer ones gain
     * little for their memory. An audit's cost grows with the counters, and so does the stride. */
    LEAST_STRIDE = 8192,
    COUNTERS_PER_LEAST_STRIDE = 512,
    MOST_STRIDES_IN_ONE = 8,
    STRETCH = 256,
    TYPICAL_NODES = 200 /* at epsilon 0.2 */
};

typedef struct {
    weir_tree tree;
    /* The stride so far. A small call leaves its tuples here, so that it need not pay for an audit.
     */
    weir_located_tuple *staged;
    size_t staged_count, staged_capacity;
} block_tree;

/* What an audit may have to restore. */
typedef struct {
    uint64_t least, largest;
} leaf_ends;

static size_t stride_of(const block_tree *self)
{
    size_t scale = self->tree.family.counters / COUNTERS_PER_LEAST_STRIDE;
    return LEAST_STRIDE * (scale < 1                     ? 1
                           : scale > MOST_STRIDES_IN_ONE ? MOST_STRIDES_IN_ONE
                                                         : scale);
}

/* Calls of fewer tuples are staged until there are so many. */
static size_t small_call(const block_tree *self)
{
    return stride_of(self) / 4;
}

static double footprint(const weir_correlated_setup *setup)
{
    return weir_blocks_counters(&setup->options) * sizeof(int16_t) * TYPICAL_NODES * 0.2 /
           setup->options.epsilon;
}

static void configure(weir_tree *tree, const weir_correlated_setup *setup)
{
    tree->family = weir_blocks_family_for(setup);
    tree->theta = setup->options.epsilon / 2;
    tree->spread = 1 + tree->theta;
    /* Its sketches leave less room for a wrong interpolation than those of `tree`: with their
     * clamp, a threshold just below a tie fails nearly twice as often as delta allows. */
    tree->clamp = 1 + setup->options.epsilon / 4;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    configure(state, setup);
    return weir_tree_start(state) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static bool resize_stage(block_tree *self, size_t capacity)
{
    weir_heap *heap = self->tree.family.base.heap;
    weir_located_tuple *staged = capacity ? weir_heap_take(heap, capacity, sizeof *staged) : NULL;
    if (capacity && !staged)
        return false;
    if (capacity && self->staged_count)
        memcpy(staged, self->staged, self->staged_count * sizeof *staged);
    weir_heap_free(heap, self->staged, self->staged_capacity, sizeof *staged);
    self->staged = staged;
    self->staged_capacity = capacity;
    return true;
}

static void release(void *state)
{
    resize_stage(state, 0);
    weir_tree_release(state);
}

/* Those that no leaf holds gather at the front of the stride, in their order. */
static inline void set_aside(weir_located_tuple *tuples, size_t index, size_t *misses)
{
    if (index != *misses) {
        weir_located_tuple missed = tuples[index];
        tuples[index] = tuples[*misses];
        tuples[*misses] = missed;
    }
    ++*misses;
}

/* The leaves of a stretch are found first, so that no tuple waits for the one before. */
WEIR_INLINE void add_unchecked(block_tree *self, size_t *misses, bool *has_memory)
{
    const weir_tree *tree = &self->tree;
    weir_located_tuple *tuples = self->staged;
    weir_tree_node *leaves[STRETCH];
    size_t missed = 0;
    for (size_t first = 0, count = self->staged_count; first < count; first += STRETCH) {
        size_t end = count - first < STRETCH ? count : first + STRETCH;
        for (size_t i = first; i < end; i++)
            leaves[i - first] = weir_tree_find_leaf(tree, tuples[i].value);
        for (size_t i = first; i < end; i++) {
            weir_tree_node *leaf = leaves[i - first];
            double weight = tuples[i].weight;
            if (__builtin_expect(!leaf || !(weight < leaf->limit), false)) {
                /* A heavier tuple could not be taken back from counters that are doubles without
                 * loss. */
                if (!leaf || leaf->limit < 0 || weight >= INT32_MAX) {
                    set_aside(tuples, i, &missed);
                    continue;
                }
                if (!(*has_memory = weir_blocks_make_room(&tree->family, &leaf->sketch, weight,
                                                          &leaf->limit)))
                    return;
            }
            leaf->limit -= weight;
            weir_tree_note_value(leaf, tuples[i].value);
            weir_blocks_add(&leaf->sketch, tuples[i].cell, (int32_t)weight);
        }
    }
    *misses = missed;
}
WEIR_KERNEL_CLONES(add_unchecked, (block_tree * self, size_t *misses, bool *has_memory),
                   (self, misses, has_memory))

static void take_back(block_tree *self, const leaf_ends *before, size_t *misses)
{
    weir_tree *tree = &self->tree;
    weir_code_range overgrown = {UINT64_MAX, 0};
    for (size_t i = 0; i < tree->leaf_count; i++)
        if (tree->leaves[i]->limit == WEIR_TREE_OVERGROWN) {
            overgrown.from =
                overgrown.from < tree->leaves[i]->low ? overgrown.from : tree->leaves[i]->low;
            overgrown.to =
                overgrown.to > tree->leaves[i]->high ? overgrown.to : tree->leaves[i]->high;
        }
    for (size_t i = *misses; i < self->staged_count; i++) {
        const weir_located_tuple *tuple = &self->staged[i];
        if (tuple->value - overgrown.from > overgrown.to - overgrown.from)
            continue;
        weir_tree_node *leaf = weir_tree_find_leaf(tree, tuple->value);
        if (leaf->limit == WEIR_TREE_OVERGROWN) {
            weir_blocks_add(&leaf->sketch, tuple->cell, -(int32_t)tuple->weight);
            set_aside(self->staged, i, misses);
        }
    }
    for (size_t i = 0; i < tree->leaf_count; i++)
        if (tree->leaves[i]->limit == WEIR_TREE_OVERGROWN) {
            tree->leaves[i]->least = before[i].least;
            tree->leaves[i]->largest = before[i].largest;
            tree->leaves[i]->limit = WEIR_TREE_SHUT;
        }
}

/* Between strides a leaf is only open or shut, so that no saved form depends on its counters'
 * width. */
static void forget_room(weir_tree *tree)
{
    for (size_t i = 0; i < tree->leaf_count; i++)
        if (tree->leaves[i]->limit > 0)
            tree->leaves[i]->limit = 0;
}

static bool add_and_audit(block_tree *self, size_t *misses)
{
    weir_tree *tree = &self->tree;
    leaf_ends *before = weir_heap_take(tree->family.base.heap, tree->leaf_count, sizeof *before);
    if (!before)
        return false;
    for (size_t i = 0; i < tree->leaf_count; i++)
        before[i] = (leaf_ends){tree->leaves[i]->least, tree->leaves[i]->largest};
    bool done = true;
    size_t overgrown = 0;
    add_unchecked_on[tree->family.kernel](self, misses, &done);
    done = done && (*misses == self->staged_count || weir_tree_audit(tree, &overgrown));
    if (overgrown)
        take_back(self, before, misses);
    weir_heap_free(tree->family.base.heap, before, tree->leaf_count, sizeof *before);
    return done;
}

static bool end_stride(block_tree *self)
{
    weir_tree *tree = &self->tree;
    size_t misses = 0;
    if (!add_and_audit(self, &misses))
        return false;
    self->staged_count = misses;
    size_t raw_count = tree->raw_count + misses;
    bool done = raw_count < tree->raw_capacity ? weir_tree_buffer(tree, self->staged, misses)
                                               : (raw_count <= self->staged_capacity ||
                                                  resize_stage(self, raw_count + raw_count / 16)) &&
                                                     weir_tree_sweep_in(tree, self->staged, misses);
    self->staged_count = 0;
    if (done)
        forget_room(tree);
    return done;
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    block_tree *self = state;
    size_t count = batch->count, needed = self->staged_count + count, stride = stride_of(self);
    bool is_large = count == WEIR_CORRELATED_BATCH;
    if (needed > self->staged_capacity &&
        !resize_stage(self, is_large && needed < stride ? stride + self->tree.raw_capacity
                                                        : needed + needed / 4 + 16))
        return WEIR_FAIL_MEMORY(error);
    uint64_t cells[WEIR_CORRELATED_BATCH];
    self->tree.family.base.locate(&self->tree.family.base, batch->keys, count, cells);
    weir_located_tuple *tuples = self->staged + self->staged_count;
    const uint64_t *values = batch->values;
    for (size_t i = 0; i < count; i += 8) { /* a cache line */
        __builtin_prefetch(batch->upcoming[0] + i);
        __builtin_prefetch(batch->upcoming[1] + i);
    }
    for (size_t i = 0; i < count; i++)
        tuples[i] = (weir_located_tuple){values[i], cells[i], 1};
    for (size_t i = 0; batch->weights && i < count; i++)
        tuples[i].weight = batch->weights[i];
    self->staged_count = needed;
    return needed < stride || end_stride(self) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status end_call(void *state, size_t count, weir_error *error)
{
    block_tree *self = state;
    size_t small = small_call(self);
    bool done = self->staged_count < (count < small ? small : 1) || end_stride(self);
    if (done && (count >= small || self->staged_capacity > small + small / 2))
        done = resize_stage(self, self->staged_count);
    return done ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status query_range(void *state, weir_code_range range, weir_correlated_answer *answer,
                               weir_error *error)
{
    const block_tree *self = state;
    return weir_tree_answer(&self->tree, self->staged, self->staged_count, range, answer)
               ? WEIR_OK
               : WEIR_FAIL_MEMORY(error);
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    block_tree *self = state;
    const block_tree *other = other_state;
    bool done = weir_tree_buffer(&self->tree, other->staged, other->staged_count) &&
                weir_tree_merge(&self->tree, &other->tree);
    return done ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    block_tree *self = state;
    weir_status status = weir_tree_save(&self->tree, writer, error);
    weir_write_varint(writer, self->staged_count);
    weir_tree_write_tuples(self->staged, self->staged_count, writer);
    return status;
}

static void require_whole_weights(const weir_located_tuple *tuples, size_t count,
                                  weir_reader *reader)
{
    for (size_t i = 0; i < count && !reader->failed; i++)
        weir_read_require(reader, tuples[i].weight == floor(tuples[i].weight));
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    block_tree *self = state;
    weir_tree *tree = &self->tree;
    configure(tree, setup);
    if (!weir_tree_load(tree, reader))
        return WEIR_FAIL_MEMORY(error);
    for (size_t i = 0; i < tree->leaf_count; i++)
        weir_read_require(reader, tree->leaves[i]->limit == 0 &&
                                      (!i || tree->leaves[i - 1]->high < tree->leaves[i]->low));
    size_t count = weir_read_count(reader, 1);
    if (!weir_read_require(reader, count < small_call(self)))
        return WEIR_OK;
    if (!resize_stage(self, count))
        return WEIR_FAIL_MEMORY(error);
    self->staged_count = count;
    weir_tree_read_tuples(tree, self->staged, count, 0, reader);
    require_whole_weights(self->staged, count, reader);
    require_whole_weights(tree->raws, tree->raw_count, reader);
    return WEIR_OK;
}

static const weir_correlated_engine engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(block_tree),
    .takes_medians = true,
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .end_call = end_call,
    .query_range = query_range,
    .merge = merge,
    .save = save,
    .load = load,
};

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    return options->aggregate == WEIR_CORRELATED_F2 ? &engine : NULL;
}

static const weir_param params[] = {{0}};
static const weir_block_tree_options defaults = WEIR_BLOCK_TREE_OPTIONS_INIT;

const weir_correlated_method weir_block_tree_correlated = {
    .descriptor = {.name = "block_tree",
                   .help =
                       "f2 by a tree of sketches with 16 counters a key: half the memory of `tree`",
                   .params = params,
                   .options_size = sizeof defaults,
                   .defaults = &defaults},
    .aggregates = "f2",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_block_tree(const weir_correlated_options *options,
                                              const weir_block_tree_options *tree,
                                              weir_correlated **sketch, weir_error *error)
{
    return weir_correlated_create(&weir_block_tree_correlated, options, tree, sketch, error);
}

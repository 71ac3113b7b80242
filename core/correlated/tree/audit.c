/* The audit of `block_tree`: it walks the nodes from the left, as a sweep does, and tests each leaf
 * that has taken tuples against the sweep's rule. Its sums serve only that test, so they are
 * floats, which fit twice as many to a vector. */
#include "correlated/tree/tree.h"

#include "sketches/blocks.h"

enum {
    MAX_DEPTH = 64
};

typedef struct {
    weir_tree *tree;
    float *prefix, *base;
    size_t overgrown;
} audit;

#define ADD_COUNTERS(type)                                                                         \
    WEIR_EACH_LANE(i, count)                                                                       \
    sums[i] = start[i] + (float)((const type *)sketch->data)[i]

/* `start` may be `sums`. */
WEIR_INLINE void add_sketch(float *sums, const float *start, const weir_sketch *sketch,
                            size_t count)
{
    /* NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside an omp loop */
    if (sketch->width == sizeof(int8_t)) {
        ADD_COUNTERS(int8_t);
    } else if (sketch->width == sizeof(int16_t)) {
        ADD_COUNTERS(int16_t);
    } else if (sketch->width == sizeof(int32_t)) {
        ADD_COUNTERS(int32_t);
    } else {
        ADD_COUNTERS(double);
    }
}

WEIR_INLINE void add_tuple(float *sums, const weir_located_tuple *tuple)
{
    float *block = sums + (tuple->cell >> WEIR_BLOCK_COUNTERS) * WEIR_BLOCK_COUNTERS,
          weight = (float)tuple->weight;
    static const uint32_t bits[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                    256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t signs = (uint32_t)tuple->cell;
    WEIR_EACH_LANE(i, WEIR_BLOCK_COUNTERS)
        block[i] += signs & bits[i] ? -weight : weight;
}

/* A total weight under 2^62 keeps each sum of squares under 2^124, within a float. */
WEIR_INLINE double norm_of(const float *sums, size_t count)
{
    typedef float lanes __attribute__((vector_size(32), aligned(4), may_alias));
    const lanes *next = (const lanes *)sums;
    lanes even = {0}, odd = {0};
    for (size_t i = 0; i < count / 8; i += 2) {
        even += next[i] * next[i];
        odd += next[i + 1] * next[i + 1];
    }
    even = even / WEIR_BLOCK_COUNTERS + odd / WEIR_BLOCK_COUNTERS;
    return sqrt((double)(((even[0] + even[4]) + (even[1] + even[5])) +
                         ((even[2] + even[6]) + (even[3] + even[7]))));
}

/* `*prefix_norm` is NaN if the prefix has changed since it was found. */
WEIR_INLINE bool is_overgrown(audit *self, const weir_tree_node *leaf,
                              const weir_tree_node *const *ancestors, size_t depth,
                              double *prefix_norm)
{
    size_t count = self->tree->family.counters;
    double before = isnan(*prefix_norm) ? norm_of(self->prefix, count) : *prefix_norm;
    uint8_t rung = 0;
    for (size_t i = 0; i < depth; i++)
        if (weir_tree_overlaps(ancestors[i], leaf)) {
            add_sketch(self->base, rung ? self->base : self->prefix, &ancestors[i]->sketch, count);
            rung = weir_tree_rung_under(ancestors[i], rung);
        }
    add_sketch(self->prefix, self->prefix, &leaf->sketch, count);
    if (!rung)
        return (*prefix_norm = norm_of(self->prefix, count)) >
               weir_tree_reach(self->tree, before, before, 0);
    *prefix_norm = NAN;
    double reach = weir_tree_reach(self->tree, before, norm_of(self->base, count), rung);
    add_sketch(self->base, self->base, &leaf->sketch, count);
    return norm_of(self->base, count) > reach;
}

WEIR_INLINE void walk(audit *self)
{
    weir_tree *tree = self->tree;
    const weir_tree_node *ancestors[MAX_DEPTH];
    const weir_located_tuple *raw = tree->raws, *raws_end = raw + tree->sorted;
    size_t depth = 0, count = tree->family.counters;
    double prefix_norm = 0;
    for (weir_tree_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
        for (; depth && ancestors[depth - 1]->high < node->low; prefix_norm = NAN)
            add_sketch(self->prefix, self->prefix, &ancestors[--depth]->sketch, count);
        for (; raw < raws_end && raw->value < node->low; prefix_norm = NAN)
            add_tuple(self->prefix, raw++);
        if (node->low == node->high || node->limit == 0) {
            add_sketch(self->prefix, self->prefix, &node->sketch, count);
            prefix_norm = NAN;
        } else if (node->limit < 0)
            ancestors[depth++] = node;
        else if (is_overgrown(self, node, ancestors, depth, &prefix_norm)) {
            node->limit = WEIR_TREE_OVERGROWN;
            self->overgrown++;
        }
    }
}
WEIR_KERNEL_CLONES(walk, (audit * self), (self))

bool weir_tree_audit(weir_tree *tree, size_t *overgrown)
{
    size_t count = tree->family.counters;
    float *sums = weir_heap_new(tree->family.base.heap, 2 * count, sizeof *sums);
    if (!sums)
        return false;
    audit self = {.tree = tree, .prefix = sums, .base = sums + count};
    walk_on[tree->family.kernel](&self);
    weir_heap_free(tree->family.base.heap, sums, 2 * count, sizeof *sums);
    *overgrown = self.overgrown;
    return true;
}

/* The single tree, for correlated F1 to F4.
 *
 * Each tuple is stored once: raw, or in the sketch of one node. A node covers a dyadic interval of
 * the 64-bit values, and nodes may nest. A query adds up what lies wholly at or below its
 * threshold; the few nodes that straddle the threshold are its only error besides the sketch's own
 * noise. So the tree keeps those small beside everything to their left. A leaf takes tuples up to a
 * limit, other tuples wait in a buffer, and a sweep from left to right then joins whatever has
 * become small enough, splits what has not, and sets new limits.
 *
 * Write |v| for the k-th root of a sketch's estimate, P for all that lies left of a leaf, and S for
 * the leaf with the ancestors that overlap it. The strict profile keeps |S| <= theta |P|, which
 * later tuples cannot break. The lean one keeps |P + S| <= (1 + theta) |P| as of the leaf's last
 * sweep. Either way the answer is pinned within a factor of (1 + theta)^k = spread^2.
 *
 * Space is O(log Fk / theta^k) nodes times a polynomial in the 64 bits; in practice a few hundred
 * nodes. Most updates are one look-up and one counter. */
#ifndef WEIR_CORRELATED_TREE_TREE_H
#define WEIR_CORRELATED_TREE_TREE_H

#include "sketches/moment.h"

/* The limit of a node that takes no tuples until the next sweep. */
#define WEIR_TREE_SHUT (-1.0)
/* That of a leaf that an audit has found too large. */
#define WEIR_TREE_OVERGROWN (-2.0)

enum {
    WEIR_TREE_SHORTCUTS = 1024
};

typedef struct {
    weir_sketch sketch;
    double limit; /* on the estimate; in `block_tree`, on the weight that it can still add */
    uint64_t least, largest; /* of the values in it */
    uint64_t low, high;      /* its interval, ends included */
    uint8_t rung;            /* above that of every ancestor that overlaps it */
} weir_tree_node;

typedef struct {
    weir_moment_family family;
    bool strict;
    double spread, theta;
    double clamp; /* an estimate is kept within this factor of what the straddlers allow, if it can
                     be */

    weir_tree_node *nodes; /* by low end, wider first */
    size_t node_count;

    /* Sorted by value up to `sorted`. The rest is the buffer, swept when the array is full. */
    weir_located_tuple *raws;
    size_t sorted, raw_count, raw_capacity;

    /* The leaves that took tuples after the last sweep: their low ends, and their nodes. */
    uint64_t *leaf_lows;
    weir_tree_node **leaves;
    size_t leaf_count;

    /* Shortcuts: equal ranges of the values where most tuples fall. One that lies within a leaf
     * holds 1 + the place of its node, and any other 0. */
    uint64_t first_shortcut;
    int shortcut_bits;
    uint32_t shortcuts[WEIR_TREE_SHORTCUTS];
} weir_tree;

/* Calls that return false ran out of memory, and leave the tree fit only for release. */
bool weir_tree_start(weir_tree *tree); /* once its family and constants are set */
bool weir_tree_merge(weir_tree *tree, const weir_tree *other);
/* Appends raw tuples. If that fills the buffer, a sweep must follow. */
bool weir_tree_buffer(weir_tree *tree, const weir_located_tuple *tuples, size_t count);
/* Marks each leaf whose limit is above 0 and that breaks the lean rule as overgrown, and counts
 * them. */
bool weir_tree_audit(weir_tree *tree, size_t *overgrown);
bool weir_tree_sweep(weir_tree *tree);
/* Sweeps in these tuples too. It works in their array, which needs room for the raw ones after
 * them. */
bool weir_tree_sweep_in(weir_tree *tree, weir_located_tuple *tuples, size_t count);
bool weir_tree_index_leaves(weir_tree *tree);

/* `staged` are further tuples, in any order. False without memory, which does the tree no harm. */
bool weir_tree_answer(const weir_tree *tree, const weir_located_tuple *staged, size_t staged_count,
                      weir_code_range range, weir_correlated_answer *answer);

void weir_tree_release(void *state);

/* The size of the next buffer: a share of the memory of all the rest. */
size_t weir_tree_buffer_size(const weir_tree *tree);

void weir_tree_release_nodes(const weir_tree *tree, weir_tree_node *nodes, size_t count);

/* What the norm of a leaf on this rung, added to its base, may come to. The base is the ancestors
 * that overlap it, and in the lean profile the prefix too. */
double weir_tree_reach(const weir_tree *tree, double prefix_norm, double base_norm, double rung);

static inline bool weir_tree_overlaps(const weir_tree_node *ancestor, const weir_tree_node *node)
{
    return ancestor->largest > node->low && ancestor->least < node->high;
}

static inline uint8_t weir_tree_rung_under(const weir_tree_node *ancestor, uint8_t rung)
{
    return (uint8_t)(1 + (ancestor->rung > rung ? ancestor->rung : rung));
}

/* The k-th root of the estimate. */
double weir_tree_norm(const weir_tree *tree, const weir_sketch *sketch);

weir_status weir_tree_save(void *state, weir_writer *writer, weir_error *error);
bool weir_tree_load(weir_tree *tree, weir_reader *reader);

/* The tuples alone, not their number. The first `sorted` must be in order. */
void weir_tree_write_tuples(const weir_located_tuple *tuples, size_t count, weir_writer *writer);
void weir_tree_read_tuples(const weir_tree *tree, weir_located_tuple *tuples, size_t count,
                           size_t sorted, weir_reader *reader);

/* NULL if no leaf covers the value. */
static inline weir_tree_node *weir_tree_find_leaf(const weir_tree *tree, uint64_t value)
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

static inline void weir_tree_note_value(weir_tree_node *leaf, uint64_t value)
{
    if (__builtin_expect(value < leaf->least, false))
        leaf->least = value;
    if (__builtin_expect(value > leaf->largest, false))
        leaf->largest = value;
}

static inline bool weir_tree_precedes(const weir_tree_node *one, const weir_tree_node *other)
{
    return one->low < other->low || (one->low == other->low && one->high > other->high);
}

#endif

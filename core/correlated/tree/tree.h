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

enum {
    WEIR_TREE_SHORTCUTS = 1024
};

typedef struct {
    weir_sketch sketch;
    double limit;            /* on the estimate */
    uint64_t least, largest; /* of the values in it */
    uint64_t low, high;      /* its interval, ends included */
    uint8_t rung;            /* above that of every ancestor that overlaps it */
} weir_tree_node;

typedef struct {
    weir_moment_family family;
    bool strict;
    double spread, theta;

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
bool weir_tree_sweep(weir_tree *tree);
bool weir_tree_index_leaves(weir_tree *tree);

/* The size of the next buffer: a share of the memory of all the rest. */
size_t weir_tree_buffer_size(const weir_tree *tree);

void weir_tree_release_nodes(const weir_tree *tree, weir_tree_node *nodes, size_t count);

/* The k-th root of the estimate. */
double weir_tree_norm(const weir_tree *tree, const weir_sketch *sketch);

weir_status weir_tree_save(void *state, weir_writer *writer, weir_error *error);
bool weir_tree_load(weir_tree *tree, weir_reader *reader);

static inline bool weir_tree_precedes(const weir_tree_node *one, const weir_tree_node *other)
{
    return one->low < other->low || (one->low == other->low && one->high > other->high);
}

#endif

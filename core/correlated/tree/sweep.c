/* The sweep: it sorts the buffer in, then rebuilds the nodes from left to right. */
#include "correlated/tree/tree.h"

#include "base/records.h"
#include "sketches/blocks.h"

/* A leaf on rung j may use the share 1 - RESERVE / (j + 2) of theta, so each rung leaves room for
 * the next. */
#define RESERVE 0.4
/* Nodes are joined only into this share of the room, lest they split again at once. */
#define JOINING_SHARE 0.9

enum {
    MAX_DEPTH = 64
};

/* What lies in one interval. */
typedef struct {
    weir_located_tuple *raws;
    size_t raw_count;
    weir_tree_node *nodes;
    size_t node_count;
} run;

typedef struct {
    weir_tree *tree;
    const weir_moment_family *family;
    size_t raws_per_node; /* so many take a node's memory */
    weir_tree_node *written;
    size_t written_count;
    weir_located_tuple *kept; /* raw tuples are moved down within their own array */
    size_t kept_count;
    const weir_tree_node *ancestors[MAX_DEPTH];
    size_t depth;
    weir_sketch prefix, base, trial; /* roomy */
} sweep;

/* The norm of a base, which is fixed, plus a leaf may come to `reach`. */
typedef struct {
    const weir_sketch *base;
    double base_norm, reach;
    uint8_t rung;
} allowance;

double weir_tree_norm(const weir_tree *tree, const weir_sketch *sketch)
{
    double estimate = sketch->estimate > 0 ? sketch->estimate : 0;
    int k = tree->family.k;
    if (k == 1)
        return estimate;
    return k == 3 ? cbrt(estimate) : k == 2 ? sqrt(estimate) : sqrt(sqrt(estimate));
}

static double estimate_of_norm(const sweep *self, double norm)
{
    double estimate = norm;
    for (int i = 1; i < self->family->k; i++)
        estimate *= norm;
    return estimate;
}

/* A node with no sketch yet, on the smallest dyadic interval that covers the run. */
static weir_tree_node cover(run part)
{
    weir_tree_node node = {.limit = WEIR_TREE_SHUT, .least = UINT64_MAX, .low = UINT64_MAX};
    if (part.raw_count) {
        node.low = node.least = part.raws->value;
        node.high = node.largest = part.raws[part.raw_count - 1].value;
    }
    if (part.node_count) {
        /* What covers the first node and the last covers all between. */
        const weir_tree_node *first = part.nodes, *last = first + part.node_count - 1;
        node.low = first->low < node.low ? first->low : node.low;
        node.high = first->high > node.high ? first->high : node.high;
        node.high = last->high > node.high ? last->high : node.high;
    }
    uint64_t span = node.low == node.high ? 0 : UINT64_MAX >> __builtin_clzll(node.low ^ node.high);
    node.low &= ~span;
    node.high |= span;
    return node;
}

double weir_tree_reach(const weir_tree *tree, double prefix_norm, double base_norm, double rung)
{
    double room = tree->theta * prefix_norm;
    double reach = (tree->strict ? 0 : prefix_norm) + room * (1 - RESERVE / (rung + 2));
    return rung > 0 ? fmax(reach, base_norm + room * RESERVE / ((rung + 1) * (rung + 2))) : reach;
}

static allowance allowance_for(sweep *self, const weir_tree_node *node)
{
    const weir_tree *tree = self->tree;
    allowance allowed = {.base = tree->strict ? &self->base : &self->prefix};
    if (tree->strict)
        weir_moment_clear(self->family, &self->base);
    for (size_t i = 0; i < self->depth; i++) {
        const weir_tree_node *ancestor = self->ancestors[i];
        if (!weir_tree_overlaps(ancestor, node))
            continue;
        weir_moment_sum(self->family, &self->base, allowed.base, &ancestor->sketch);
        allowed.base = &self->base;
        allowed.rung = weir_tree_rung_under(ancestor, allowed.rung);
    }
    allowed.base_norm = weir_tree_norm(tree, allowed.base);
    allowed.reach =
        weir_tree_reach(tree, weir_tree_norm(tree, &self->prefix), allowed.base_norm, allowed.rung);
    return allowed;
}

/* Whether the base and the run stay within `reach`. If so, `trial` is their sum. */
static bool fits(sweep *self, run part, const weir_sketch *base, double reach)
{
    double limit = estimate_of_norm(self, reach);
    if (!part.node_count)
        weir_moment_assign(self->family, &self->trial, base);
    for (size_t i = 0; i < part.node_count; i++) {
        weir_moment_sum(self->family, &self->trial, i ? &self->trial : base, &part.nodes[i].sketch);
        if (self->trial.estimate > limit)
            return false;
    }
    return weir_moment_accumulate_tuples(self->family, &self->trial, part.raws, part.raw_count,
                                         limit);
}

/* How far a leaf's own estimate may grow with its allowance still kept; `total` is the estimate of
 * base plus leaf. F3 and F4 have no such bound, and send every tuple through the buffer. */
static double limit_for(const sweep *self, allowance allowed, double total, double own)
{
    if (self->family->in_blocks) /* an audit takes the place of a limit */
        return 0;
    double slack = fmax(0, allowed.reach - allowed.base_norm);
    if (self->family->k != 2)
        return self->family->k == 1 ? slack : WEIR_TREE_SHUT;
    double room = fmax(0, allowed.reach * allowed.reach - total);
    double added = sqrt(allowed.base_norm * allowed.base_norm + room) - allowed.base_norm;
    return fmax(own + added * added, slack * slack);
}

/* Moves all of the run into the leaf. `base` is NULL, or `trial` is the sum of it and the run. */
static bool gather(sweep *self, run part, const weir_sketch *base, weir_tree_node *leaf)
{
    const weir_moment_family *family = self->family;
    for (const weir_tree_node *node = part.nodes; node < part.nodes + part.node_count; node++) {
        leaf->least = node->least < leaf->least ? node->least : leaf->least;
        leaf->largest = node->largest > leaf->largest ? node->largest : leaf->largest;
    }
    if (part.node_count == 1 && !part.raw_count) {
        leaf->sketch = part.nodes->sketch;
        part.nodes->sketch = (weir_sketch){0};
        return true;
    }
    weir_sketch *own = &self->base;
    /* A difference spares adding the tuples again, and is exact while the counters are under 2^53.
     */
    bool by_difference = base && family->in_blocks && self->trial.estimate < 0x1p96;
    if (by_difference)
        weir_blocks_subtract(family, own, &self->trial, base);
    else
        weir_moment_clear(family, own);
    for (size_t i = 0; i < part.node_count; i++) {
        if (!by_difference)
            weir_moment_accumulate(family, own, &part.nodes[i].sketch);
        family->base.release(&family->base, &part.nodes[i].sketch);
    }
    if (!by_difference)
        weir_moment_accumulate_tuples(family, own, part.raws, part.raw_count, INFINITY);
    return weir_moment_pack(family, &leaf->sketch, own);
}

static void keep_raw(sweep *self, run part)
{
    weir_moment_accumulate_tuples(self->family, &self->prefix, part.raws, part.raw_count, INFINITY);
    memmove(self->kept + self->kept_count, part.raws, part.raw_count * sizeof *part.raws);
    self->kept_count += part.raw_count;
}

/* Cuts off and returns the part of `rest` up to `middle`. */
static run cut_left(run *rest, uint64_t middle)
{
    run left = {.raws = rest->raws, .nodes = rest->nodes};
    left.raw_count = weir_count_records_to(rest->raws, rest->raw_count, sizeof *rest->raws, middle);
    while (left.node_count < rest->node_count && rest->nodes[left.node_count].low <= middle)
        left.node_count++;
    *rest = (run){rest->raws + left.raw_count, rest->raw_count - left.raw_count,
                  rest->nodes + left.node_count, rest->node_count - left.node_count};
    return left;
}

static bool visit(sweep *self, run part);

/* A node on the whole interval stays, shut, above what the halves become. */
static bool split(sweep *self, run part, uint64_t middle, bool has_head)
{
    weir_tree_node *head = &self->written[self->written_count];
    if (has_head) {
        *head = *part.nodes;
        head->limit = WEIR_TREE_SHUT;
        part.nodes++->sketch = (weir_sketch){0};
        part.node_count--;
        self->written_count++;
        self->ancestors[self->depth++] = head;
    }
    run left = cut_left(&part, middle);
    if (!visit(self, left) || !visit(self, part))
        return false;
    if (has_head) {
        self->depth--;
        weir_moment_accumulate(self->family, &self->prefix, &head->sketch);
    }
    return true;
}

static bool visit(sweep *self, run part)
{
    if (!part.node_count && part.raw_count < self->raws_per_node) {
        keep_raw(self, part);
        return true;
    }
    weir_tree_node leaf = cover(part);
    bool has_head = part.node_count && part.nodes->low == leaf.low && part.nodes->high == leaf.high;
    bool alone = has_head && part.node_count == 1, one_value = leaf.low == leaf.high;
    allowance allowed = allowance_for(self, &leaf);
    double reach = alone ? allowed.reach
                         : allowed.base_norm + JOINING_SHARE * (allowed.reach - allowed.base_norm);
    bool has_room = !one_value && fits(self, part, allowed.base, reach);
    if (!has_room && !one_value && !(alone && !part.raw_count))
        return split(self, part, leaf.low + (leaf.high - leaf.low) / 2, has_head);

    double total = self->trial.estimate;
    if (!gather(self, part, has_room ? allowed.base : NULL, &leaf))
        return false;
    bool trial_is_next_prefix = has_room && allowed.base == &self->prefix;
    if (trial_is_next_prefix) {
        weir_sketch spare = self->prefix;
        self->prefix = self->trial;
        self->trial = spare;
    }
    leaf.rung = allowed.rung;
    if (has_room)
        leaf.limit = limit_for(self, allowed, total, leaf.sketch.estimate);
    else if (one_value && self->family->k <= 2)
        leaf.limit = INFINITY;
    self->written[self->written_count++] = leaf;
    if (!trial_is_next_prefix)
        weir_moment_accumulate(self->family, &self->prefix, &leaf.sketch);
    return true;
}

/* Sorted streams are common, and leave the buffer in order or in reverse. */
static void sort_buffer(weir_located_tuple *tuples, size_t count)
{
    bool rises = false, falls = false;
    for (size_t i = 1; i < count && !(rises && falls); i++) {
        rises |= tuples[i].value > tuples[i - 1].value;
        falls |= tuples[i].value < tuples[i - 1].value;
    }
    if (rises && falls)
        weir_sort_records(tuples, count, sizeof *tuples);
    else if (falls)
        for (size_t i = 0; i < count / 2; i++) {
            weir_located_tuple first = tuples[i];
            tuples[i] = tuples[count - 1 - i];
            tuples[count - 1 - i] = first;
        }
}

/* Adds the tree's raw tuples to the `count` in `all`, and sorts them. */
static void sort_raws(const weir_tree *tree, weir_located_tuple *all, size_t count)
{
    size_t old = tree->sorted, fresh = count + tree->raw_count - old;
    memcpy(all + count, tree->raws + old, (tree->raw_count - old) * sizeof *all);
    sort_buffer(all, fresh);
    while (old) {
        weir_located_tuple *last = &all[old + fresh - 1];
        *last = fresh && all[fresh - 1].value >= tree->raws[old - 1].value ? all[--fresh]
                                                                           : tree->raws[--old];
    }
}

void weir_tree_release_nodes(const weir_tree *tree, weir_tree_node *nodes, size_t count)
{
    const weir_sketch_family *family = &tree->family.base;
    for (size_t i = 0; nodes && i < count; i++)
        family->release(family, &nodes[i].sketch);
    weir_heap_free(family->heap, nodes, count, sizeof *nodes);
}

size_t weir_tree_buffer_size(const weir_tree *tree)
{
    static const size_t least_by_k[] = {[1] = 256, [2] = 2048, [3] = 8192, [4] = 8192};
    if (tree->family.in_blocks) /* few tuples miss its leaves, so a small one does */
        return tree->family.counters > least_by_k[1] ? tree->family.counters : least_by_k[1];
    size_t bytes = tree->sorted * sizeof *tree->raws;
    for (size_t i = 0; i < tree->node_count; i++)
        bytes += sizeof *tree->nodes + (size_t)tree->family.counters * tree->nodes[i].sketch.width;
    size_t size = bytes / (tree->family.k > 2 ? 4 : 8) / sizeof *tree->raws,
           least = least_by_k[tree->family.k];
    return size > least ? size : least;
}

/* Leaves grow geometrically in mass from left to right, so the right half of them gets nearly all
 * the tuples. */
static void fill_shortcuts(weir_tree *tree)
{
    memset(tree->shortcuts, 0, sizeof tree->shortcuts);
    if (!tree->leaf_count)
        return;
    uint64_t from = tree->leaf_lows[tree->leaf_count / 2],
             to = tree->leaves[tree->leaf_count - 1]->high;
    int bits = 0;
    while ((to >> bits) - (from >> bits) >= WEIR_TREE_SHORTCUTS)
        bits++;
    tree->shortcut_bits = bits;
    tree->first_shortcut = from >> bits;
    for (size_t i = tree->leaf_count / 2; i < tree->leaf_count; i++) {
        const weir_tree_node *leaf = tree->leaves[i];
        uint64_t last = (leaf->high >> bits) - tree->first_shortcut;
        if (leaf->high - leaf->low < (UINT64_C(1) << bits) - 1)
            continue;
        for (uint64_t shortcut = (leaf->low >> bits) - tree->first_shortcut;
             shortcut <= last && shortcut < WEIR_TREE_SHORTCUTS; shortcut++)
            tree->shortcuts[shortcut] = (uint32_t)(leaf - tree->nodes) + 1;
    }
}

bool weir_tree_index_leaves(weir_tree *tree)
{
    weir_heap *heap = tree->family.base.heap;
    weir_heap_free(heap, tree->leaf_lows, tree->leaf_count, sizeof *tree->leaf_lows);
    weir_heap_free(heap, tree->leaves, tree->leaf_count, sizeof *tree->leaves);
    tree->leaf_count = 0;
    for (size_t i = 0; i < tree->node_count; i++)
        tree->leaf_count += tree->nodes[i].limit >= 0;
    tree->leaf_lows = weir_heap_take(heap, tree->leaf_count, sizeof *tree->leaf_lows);
    tree->leaves = weir_heap_take(heap, tree->leaf_count, sizeof *tree->leaves);
    if (!tree->leaf_lows || !tree->leaves)
        return false;
    for (size_t i = 0, leaf = 0; i < tree->node_count; i++)
        if (tree->nodes[i].limit >= 0) {
            tree->leaf_lows[leaf] = tree->nodes[i].low;
            tree->leaves[leaf++] = &tree->nodes[i];
        }
    fill_shortcuts(tree);
    return true;
}

/* Gives the tree what the sweep wrote, in arrays of just the size needed. */
static bool adopt(sweep *self)
{
    weir_tree *tree = self->tree;
    weir_heap *heap = self->family->base.heap;
    weir_tree_release_nodes(tree, tree->nodes, tree->node_count);
    tree->node_count = self->written_count;
    if (!(tree->nodes = weir_heap_take(heap, tree->node_count, sizeof *tree->nodes)))
        return false;
    memcpy(tree->nodes, self->written, tree->node_count * sizeof *tree->nodes);
    memset(self->written, 0, tree->node_count * sizeof *tree->nodes);

    tree->sorted = tree->raw_count = self->kept_count;
    tree->raw_capacity = tree->sorted + weir_tree_buffer_size(tree);
    if (!(tree->raws = weir_heap_take(heap, tree->raw_capacity, sizeof *tree->raws)))
        return false;
    memcpy(tree->raws, self->kept, tree->raw_count * sizeof *tree->raws);
    return weir_tree_index_leaves(tree);
}

bool weir_tree_sweep_in(weir_tree *tree, weir_located_tuple *tuples, size_t count)
{
    const weir_sketch_family *family = &tree->family.base;
    sweep self = {.tree = tree, .family = &tree->family, .kept = tuples};
    self.raws_per_node = 1 + (sizeof *tree->nodes + tree->family.counters) / sizeof *tree->raws;
    size_t raw_count = count + tree->raw_count;
    sort_raws(tree, tuples, count);
    weir_heap_free(family->heap, tree->raws, tree->raw_capacity, sizeof *tree->raws);
    tree->raws = NULL;

    /* A new node takes the place of an old one, or of a node's worth of raw tuples. */
    size_t most_nodes = tree->node_count + raw_count / self.raws_per_node;
    self.written = weir_heap_new(family->heap, most_nodes, sizeof *self.written);
    bool done = self.written && family->make_roomy(family, &self.prefix) &&
                family->make_roomy(family, &self.base) && family->make_roomy(family, &self.trial) &&
                visit(&self, (run){self.kept, raw_count, tree->nodes, tree->node_count});
    family->release(family, &self.prefix);
    family->release(family, &self.base);
    family->release(family, &self.trial);
    done = done && adopt(&self);
    weir_tree_release_nodes(tree, self.written, most_nodes);
    return done;
}

bool weir_tree_sweep(weir_tree *tree)
{
    size_t count = tree->raw_count;
    weir_located_tuple *room = weir_heap_take(tree->family.base.heap, count, sizeof *room);
    bool done = room && weir_tree_sweep_in(tree, room, 0);
    weir_heap_free(tree->family.base.heap, room, count, sizeof *room);
    return done;
}

/* What `tree` and `block_tree` do alike: start, answer, merge and end. */
#include "correlated/tree/tree.h"

#include "sketches/blocks.h"

bool weir_tree_start(weir_tree *tree)
{
    weir_heap *heap = tree->family.base.heap;
    tree->raw_capacity = weir_tree_buffer_size(tree);
    tree->raws = weir_heap_take(heap, tree->raw_capacity, sizeof *tree->raws);
    tree->nodes = weir_heap_take(heap, 0, sizeof *tree->nodes);
    return tree->raws && tree->nodes && weir_tree_index_leaves(tree);
}

void weir_tree_release(void *state)
{
    weir_tree *tree = state;
    weir_heap *heap = tree->family.base.heap;
    weir_tree_release_nodes(tree, tree->nodes, tree->node_count);
    weir_heap_free(heap, tree->raws, tree->raw_capacity, sizeof *tree->raws);
    weir_heap_free(heap, tree->leaf_lows, tree->leaf_count, sizeof *tree->leaf_lows);
    weir_heap_free(heap, tree->leaves, tree->leaf_count, sizeof *tree->leaves);
}

static void add_selected_tuples(const weir_tree *tree, const weir_located_tuple *tuples,
                                size_t count, weir_code_range range, weir_sketch *sum)
{
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && weir_range_holds(range, tuples[end].value, tuples[end].value))
            end++;
        if (end > first)
            weir_moment_accumulate_tuples(&tree->family, sum, tuples + first, end - first,
                                          INFINITY);
    }
}

/* How much a straddler counts in the interpolation. */
static double mass_of(const weir_tree *tree, const weir_sketch *sketch)
{
    if (tree->family.in_blocks)
        return sqrt(weir_blocks_estimate(&tree->family, sketch));
    /* A small part of an F3 or F4 sketch is too noisy to weigh by. */
    return tree->family.k <= 2 ? weir_tree_norm(tree, sketch) : 1;
}

/* Returns the share of the straddlers that would be selected if their values were even. */
static double add_straddlers(const weir_tree *tree, weir_code_range range, weir_sketch *sum)
{
    double selected = 0, all = 0;
    for (size_t i = 0; i < tree->node_count; i++) {
        const weir_tree_node *node = &tree->nodes[i];
        if (!weir_range_cuts(range, node->least, node->largest))
            continue;
        weir_moment_accumulate(&tree->family, sum, &node->sketch);
        double mass = mass_of(tree, &node->sketch);
        uint64_t from = range.from > node->least ? range.from : node->least;
        uint64_t to = range.to < node->largest ? range.to : node->largest;
        selected +=
            mass * (((double)(to - from) + 1) / ((double)(node->largest - node->least) + 1));
        all += mass;
    }
    return all > 0 ? selected / all : 0;
}

bool weir_tree_answer(const weir_tree *tree, const weir_located_tuple *staged, size_t staged_count,
                      weir_code_range range, weir_correlated_answer *answer)
{
    const weir_sketch_family *family = &tree->family.base;
    weir_sketch sum = {0};
    if (!family->make_roomy(family, &sum))
        return false;
    for (size_t i = 0; i < tree->node_count; i++)
        if (weir_range_holds(range, tree->nodes[i].least, tree->nodes[i].largest))
            weir_moment_accumulate(&tree->family, &sum, &tree->nodes[i].sketch);
    add_selected_tuples(tree, tree->raws, tree->raw_count, range, &sum);
    add_selected_tuples(tree, staged, staged_count, range, &sum);
    double least = fmax(0, sum.estimate);
    double share = add_straddlers(tree, range, &sum);
    double most = fmax(least, sum.estimate), guess = least + share * (most - least);
    family->release(family, &sum);

    /* Between these two, an estimate is within `clamp` of both ends. */
    double safe_low = most / tree->clamp, safe_high = least * tree->clamp;
    answer->doubtful = most / tree->spread > least * tree->spread;
    if (safe_low <= safe_high)
        answer->estimate = fmin(fmax(guess, safe_low), safe_high);
    else /* A narrow range may hold no whole node, and a geometric mean would make it 0. */
        answer->estimate = range.from && answer->doubtful ? guess : sqrt(least) * sqrt(most);
    weir_sketch_bracket(family, least, most, answer);
    return true;
}

bool weir_tree_buffer(weir_tree *tree, const weir_located_tuple *tuples, size_t count)
{
    size_t total = tree->raw_count + count;
    if (total > tree->raw_capacity) {
        weir_located_tuple *raws = weir_heap_resize(tree->family.base.heap, tree->raws,
                                                    tree->raw_capacity, total, sizeof *raws);
        if (!raws)
            return false;
        tree->raws = raws;
        tree->raw_capacity = total;
    }
    if (count)
        memcpy(tree->raws + tree->raw_count, tuples, count * sizeof *tuples);
    tree->raw_count = total;
    return true;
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

bool weir_tree_merge(weir_tree *tree, const weir_tree *other)
{
    return weir_tree_buffer(tree, other->raws, other->raw_count) && merge_nodes(tree, other) &&
           weir_tree_sweep(tree);
}

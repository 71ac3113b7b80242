/* The tree's saved state. It includes the buffer and the limits, so a loaded tree goes on exactly
 * as the saved one would. */
#include "correlated/tree/tree.h"

#include "sketches/blocks.h"

enum {
    LEAST_NODE_BYTES = 20,
    LEAST_RAW_BYTES = 3
};

/* Most weights are small whole numbers; 0 announces any other. */
static void write_weight(weir_writer *writer, double weight)
{
    bool small = weight <= UINT32_MAX && weight == floor(weight);
    weir_write_varint(writer, small ? (uint64_t)weight : 0);
    if (!small)
        weir_write_real(writer, weight);
}

static double read_weight(weir_reader *reader)
{
    uint64_t small = weir_read_varint(reader);
    return small ? (double)small : weir_read_real(reader);
}

void weir_tree_write_tuples(const weir_located_tuple *tuples, size_t count, weir_writer *writer)
{
    for (size_t i = 0; i < count; i++) {
        weir_write_varint(writer, tuples[i].value - (i ? tuples[i - 1].value : 0));
        weir_write_varint(writer, tuples[i].cell);
        write_weight(writer, tuples[i].weight);
    }
}

weir_status weir_tree_save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    const weir_tree *tree = state;
    weir_write_varint(writer, tree->node_count);
    for (size_t i = 0; i < tree->node_count; i++) {
        const weir_tree_node *node = &tree->nodes[i];
        weir_write_varint(writer, node->low);
        weir_write_varint(writer, node->high - node->low);
        weir_write_varint(writer, node->least - node->low);
        weir_write_varint(writer, node->largest - node->low);
        weir_write_varint(writer, node->rung);
        weir_write_real(writer, node->limit);
        tree->family.base.save(&tree->family.base, &node->sketch, writer);
    }
    weir_write_varint(writer, tree->raw_count);
    weir_write_varint(writer, tree->sorted);
    weir_write_varint(writer, tree->raw_capacity);
    weir_tree_write_tuples(tree->raws, tree->raw_count, writer);
    return WEIR_OK;
}

static bool load_node(weir_tree *tree, weir_tree_node *node, weir_reader *reader)
{
    node->low = weir_read_varint(reader);
    uint64_t span = weir_read_varint(reader), least = weir_read_varint(reader);
    uint64_t largest = weir_read_varint(reader), rung = weir_read_varint(reader);
    bool dyadic = (span & (span + 1)) == 0 && (node->low & span) == 0;
    uint64_t depth = 64 - (uint64_t)__builtin_popcountll(span);
    node->high = node->low + span;
    node->least = node->low + least;
    node->largest = node->low + largest;
    node->rung = (uint8_t)rung;
    node->limit = weir_read_real(reader);
    weir_read_require(reader, dyadic && least <= largest && largest <= span && rung <= depth);
    weir_read_require(reader,
                      node->limit == WEIR_TREE_SHUT || (node->limit >= 0 && tree->family.k <= 2));
    weir_read_require(reader, node == tree->nodes || weir_tree_precedes(node - 1, node));
    return tree->family.base.load(&tree->family.base, &node->sketch, reader);
}

static bool is_cell(const weir_moment_family *family, uint64_t cell)
{
    if (family->k == 1)
        return cell == 0;
    if (family->in_blocks)
        return cell >> WEIR_BLOCK_COUNTERS < family->counters / WEIR_BLOCK_COUNTERS;
    return cell >> WEIR_MOMENT_ROOT_BITS < family->cells &&
           cell % (1 << WEIR_MOMENT_ROOT_BITS) < (uint64_t)family->k;
}

void weir_tree_read_tuples(const weir_tree *tree, weir_located_tuple *tuples, size_t count,
                           size_t sorted, weir_reader *reader)
{
    double heaviest = tree->family.k == 1 ? 1e300 : 0x1p62;
    uint64_t previous = 0;
    for (size_t i = 0; i < count && !reader->failed; previous = tuples[i++].value) {
        weir_located_tuple *tuple = &tuples[i];
        tuple->value = previous + weir_read_varint(reader);
        tuple->cell = weir_read_varint(reader);
        tuple->weight = read_weight(reader);
        weir_read_require(reader, (i >= sorted || tuple->value >= previous) &&
                                      is_cell(&tree->family, tuple->cell) && tuple->weight > 0 &&
                                      tuple->weight <= heaviest);
    }
}

static bool load_raws(weir_tree *tree, weir_reader *reader)
{
    size_t count = weir_read_count(reader, LEAST_RAW_BYTES);
    uint64_t sorted = weir_read_varint(reader), capacity = weir_read_varint(reader);
    if (!weir_read_require(reader, sorted <= count && count < capacity))
        return true;
    tree->sorted = (size_t)sorted;
    /* Counters only widen between sweeps, so no buffer is larger than the next would be. */
    if (!weir_read_require(reader, capacity - sorted <= weir_tree_buffer_size(tree)))
        return true;
    tree->raw_capacity = (size_t)capacity;
    if (!(tree->raws =
              weir_heap_take(tree->family.base.heap, tree->raw_capacity, sizeof *tree->raws)))
        return false;
    tree->raw_count = count;
    weir_tree_read_tuples(tree, tree->raws, count, tree->sorted, reader);
    return true;
}

bool weir_tree_load(weir_tree *tree, weir_reader *reader)
{
    tree->node_count = weir_read_count(reader, LEAST_NODE_BYTES);
    if (!(tree->nodes =
              weir_heap_new(tree->family.base.heap, tree->node_count, sizeof *tree->nodes)))
        return false;
    for (size_t i = 0; i < tree->node_count && !reader->failed; i++)
        if (!load_node(tree, &tree->nodes[i], reader))
            return false;
    /* The index relies on the order of the nodes. */
    return load_raws(tree, reader) && (reader->failed || weir_tree_index_leaves(tree));
}

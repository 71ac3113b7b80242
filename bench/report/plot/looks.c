#include "report/plot/looks.h"

/* Okabe and Ito's colours for colour-blind readers, less the yellow; then five of Paul Tol's. */
static const uint32_t colours[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9,
                                   0x808080, 0x882255, 0x332288, 0x999933, 0x117733, 0xAA4499};
static const uint32_t greys[] = {0x000000, 0x505050, 0x787878, 0x282828,
                                 0x8C8C8C, 0x3C3C3C, 0x969696};
static const char *const dashes[] = {"solid",      "(5, 2)",  "(5, 1.5, 1, 1.5)",
                                     "(2.5, 1.5)", "(9, 2)",  "(5, 1.5, 1, 1.5, 1, 1.5)",
                                     "(1, 1.3)",   "(2, 3.5)"};
static const int markers[] = {7, 5, 9, 13, 11, 4, 6, 8, 12, 10, 14, 15};
static const double fills[] = {1, 0.45, 0.15, 0.7};
static const double grey_fills[] = {0.7, 0.6, 0.3, 0.65, 0.55, 0.1, 0};

static const struct {
    const char *word;
    size_t slot;
} reserved[] = {{"raw", 6},        {"adaptive", 0},  {"law_zaniolo", 1}, {"running_mean", 2},
                {"exact", 6},      {"tree", 0},      {"multilevel", 1},  {"ads", 2},
                {"grid", 3},       {"sampler", 4},   {"clt", 0},         {"hoeffding", 1},
                {"chebyshev", 2},  {"bernstein", 3}, {"kearns_saul", 4}, {"range", 5},
                {"posterior", 7},  {"gaffke", 8},    {"binomial", 9},    {"skew", 10},
                {"bootstrap", 11}, {"observed", 6},  {"ratio", 3},       {"coded_grid", 7},
                {"block_tree", 8}, {"bernoulli", 6}, {"skips", 5},       {"systematic", 4},
                {"blocks", 0},     {"reservoir", 2}, {"by_value", 1},    {"varopt", 3}};

enum {
    MAX_LOOKS = 24
};

static size_t reserved_slot(const char *word)
{
    for (size_t i = 0; i < LENGTH(reserved); i++)
        if (string_equal(reserved[i].word, word))
            return reserved[i].slot;
    return SIZE_MAX;
}

/* A type's own slot goes to the word that is that type, or else to the first label for it. */
static size_t claim_slots(const subject *topic, const numbering *all, size_t *slots, bool *taken)
{
    size_t claimed = 0;
    for (size_t i = 0; i < all->count; i++)
        slots[i] = SIZE_MAX;
    for (int labels = 0; labels < 2; labels++)
        for (size_t i = 0; i < all->count; i++) {
            const char *type = subject_type_of(topic, all->words[i]);
            size_t slot = reserved_slot(type);
            if (string_equal(type, all->words[i]) != labels && slot != SIZE_MAX && !taken[slot]) {
                taken[slots[i] = slot] = true;
                claimed++;
            }
        }
    return claimed;
}

/* The other words take what is left. Beside weir's own methods they avoid the looks of the three
 * commonest, even where those are absent. */
static size_t slot_of_word(const view *points, const numbering *all, const char *word)
{
    static const size_t spare[LENGTH(colours)] = {4, 5, 7, 8, 3, 9, 10, 11, 2, 1, 0, 6};
    bool taken[LENGTH(colours)] = {0};
    size_t *slots = arena_new(points->memory, all->count + 1, sizeof *slots);
    bool beside_ours = claim_slots(points->topic, all, slots, taken);
    size_t own = numbering_find(all, word);
    for (size_t i = 0, next = 0; own != SIZE_MAX && i <= own; i++)
        while (slots[i] == SIZE_MAX) {
            size_t slot = beside_ours && next < LENGTH(spare) ? spare[next] : next;
            next++;
            if (slot >= LENGTH(taken) || !taken[slot])
                slots[i] = slot;
        }
    return own == SIZE_MAX ? SIZE_MAX : slots[own];
}

static size_t slot_of(const view *points, const view_point *point, size_t lead)
{
    if (lead == SIZE_MAX || !point->at[lead])
        return lead == SIZE_MAX ? 0 : LENGTH(colours) - 1;
    const dimension *leader = &points->dimensions[lead];
    const char *word = leader->levels[point->at[lead]].word;
    /* Of many words, such as groups, only those that are drawn get a look. */
    if (word && leader->vocabulary.count && leader->vocabulary.count <= MAX_LOOKS)
        return slot_of_word(points, &leader->vocabulary, word);
    level_list present = view_levels(points, lead);
    size_t rank = 0;
    while (present.items[rank] != point->at[lead])
        rank++;
    return rank;
}

look look_of(const view *points, const view_point *point, size_t lead, int variant)
{
    size_t slot = slot_of(points, point, lead), dash = slot;
    /* Variants share a colour, so theirs are the most unlike. */
    static const size_t variant_dashes[] = {0, 1, 6, 2, 7, 4, 5, 3};
    if (variant >= 0)
        dash = variant_dashes[(size_t)variant % LENGTH(variant_dashes)];
    look found = {colours[slot % LENGTH(colours)], dashes[dash % LENGTH(dashes)],
                  markers[slot % LENGTH(markers)],
                  variant < 0 ? 1 : fills[(size_t)variant % LENGTH(fills)]};
    if (points->wanted->style.greyscale) {
        found.colour = greys[slot % LENGTH(greys)];
        found.fill *= grey_fills[slot % LENGTH(grey_fills)];
    } else if (lead != SIZE_MAX) {
        style_colour(&points->wanted->style, points->dimensions[lead].name,
                     view_level_node(points, lead, point->at[lead])->text, &found.colour);
    }
    return found;
}

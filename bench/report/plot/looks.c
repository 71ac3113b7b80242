#include "report/plot/looks.h"

/* Okabe and Ito's colours for colour-blind readers, less the yellow; then three of Paul Tol's. */
static const uint32_t colours[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00,
                                   0x56B4E9, 0x808080, 0x882255, 0x332288, 0x999933};
static const uint32_t greys[] = {0x000000, 0x505050, 0x787878, 0x282828,
                                 0x8C8C8C, 0x3C3C3C, 0x969696};
static const char *const dashes[] = {"solid",      "(5, 2)",  "(5, 1.5, 1, 1.5)",
                                     "(2.5, 1.5)", "(9, 2)",  "(5, 1.5, 1, 1.5, 1, 1.5)",
                                     "(1, 1.3)",   "(2, 3.5)"};
static const int markers[] = {7, 5, 9, 13, 11, 4, 6, 8, 12, 10, 14};
static const double fills[] = {1, 0.45, 0.15, 0.7};
static const double grey_fills[] = {0.7, 0.6, 0.3, 0.65, 0.55, 0.1, 0};

static const struct {
    const char *word;
    size_t slot;
} reserved[] = {{"raw", 6},       {"adaptive", 0},  {"law_zaniolo", 1}, {"running_mean", 2},
                {"exact", 6},     {"tree", 0},      {"multilevel", 1},  {"ads", 2},
                {"grid", 3},      {"sampler", 4},   {"clt", 0},         {"hoeffding", 1},
                {"chebyshev", 2}, {"bernstein", 3}, {"kearns_saul", 4}, {"range", 5},
                {"posterior", 7}};

static size_t reserved_slot(const char *word)
{
    for (size_t i = 0; i < LENGTH(reserved); i++)
        if (string_equal(reserved[i].word, word))
            return reserved[i].slot;
    return SIZE_MAX;
}

/* The other words take the slots that are left, in order. */
static size_t slot_of_word(const dictionary *all, const char *word)
{
    bool taken[LENGTH(colours)] = {0};
    size_t earlier = 0;
    bool met = false;
    for (size_t code = 1; code < all->count; code++) {
        size_t slot = reserved_slot(all->words[code]);
        bool keeps_it = slot != SIZE_MAX && !taken[slot];
        met |= string_equal(all->words[code], word);
        if (keeps_it && string_equal(all->words[code], word))
            return slot;
        if (keeps_it)
            taken[slot] = true;
        earlier += !met && !keeps_it;
    }
    size_t slot = 0;
    while ((slot < LENGTH(taken) && taken[slot]) || earlier-- > 0)
        slot++;
    return slot;
}

static size_t slot_of(const view *points, const view_point *point, size_t lead)
{
    if (lead == SIZE_MAX || !point->at[lead])
        return lead == SIZE_MAX ? 0 : LENGTH(colours) - 1;
    const dimension *leader = &points->dimensions[lead];
    if (leader->cells && !leader->numeric) {
        const table *summary = result_table(points->topic->data, SUMMARY);
        const column *all = summary ? table_find(summary, leader->name) : NULL;
        return slot_of_word(all ? &all->words : &leader->cells->words,
                            leader->levels[point->at[lead]].word);
    }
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
    if (points->topic->style.greyscale) {
        found.colour = greys[slot % LENGTH(greys)];
        found.fill *= grey_fills[slot % LENGTH(grey_fills)];
    }
    return found;
}

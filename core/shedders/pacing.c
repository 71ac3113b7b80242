/* Chromy's sequential method (1979), which is ordered pivotal sampling (Chauvet 2012). Lay the
 * tuples' chances end to end, cut the line into blocks of length 1, and keep the tuple under a
 * random mark in each block. A tuple that straddles a cut, with the part 1 - a before it and b
 * after, is kept for the old block if that has none yet, and otherwise for the new one with chance
 * b / a: in all, with exactly its own chance. It needs no buffer.
 *
 * The cuts are the same in every trial, so they are found once, and a trial then costs one search
 * and two draws for each kept tuple. */
#include "shedders/pacing.h"

/* Tuples with their chances laid end to end, from the start of the open block. */
typedef struct {
    size_t count, cut_count, certain_count;
    uint64_t each; /* if not 0, the ticks of every tuple; only the first edge is then filled in */
    uint64_t edges[PACED_AT_ONCE + 1]; /* tuple i lies from edges[i] to edges[i + 1] */
    uint16_t cuts[PACED_AT_ONCE + 1];  /* the tuples that end a block; then their end */
    uint16_t certain[PACED_AT_ONCE];   /* those with chance 1, which take up no room */
} chance_line;

/* A random tick of a block, from `least` on. */
static uint64_t mark_from(uint64_t least, double roll)
{
    return least + (uint64_t)(int64_t)((double)(int64_t)(TICKS_IN_ONE - least) * roll);
}

bool weir_pacer_init(weir_pacer *pacer, const weir_shedder_setting *setting)
{
    block_lane *lanes = pacer->lanes = weir_heap_new(setting->heap, setting->lanes, sizeof *lanes);
    for (size_t lane = 0; lanes && lane < setting->lanes; lane++) {
        lanes[lane].dice = dice_for_lane(setting, lane);
        lanes[lane].mark = mark_from(0, weir_dice_roll(&lanes[lane].dice));
    }
    return lanes != NULL;
}

void weir_pacer_free(weir_pacer *pacer, const weir_shedder_setting *setting)
{
    weir_heap_free(setting->heap, pacer->lanes, setting->lanes, sizeof *pacer->lanes);
}

static void lay_out(chance_line *line, uint64_t filled, const uint64_t *ticks, size_t count)
{
    size_t cuts = 0, certain = 0;
    line->edges[0] = filled;
    for (size_t i = 0; i < count; i++) {
        uint64_t edge = filled + ticks[i] % TICKS_IN_ONE;
        line->edges[i + 1] = edge;
        line->cuts[cuts] = line->certain[certain] = (uint16_t)i;
        cuts += (edge ^ filled) >= TICKS_IN_ONE;
        certain += ticks[i] == TICKS_IN_ONE;
        filled = edge;
    }
    line->cuts[cuts] = (uint16_t)count;
    line->count = count;
    line->cut_count = cuts;
    line->certain_count = certain;
    line->each = 0;
}

static uint64_t edge_of(const chance_line *line, size_t tuple)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.*): edges are set up to `count`. */
    return line->each ? line->edges[0] + tuple * line->each : line->edges[tuple];
}

/* The tuple from `first` on, and before `end`, that holds `tick`, if one does. */
static size_t tuple_at(const chance_line *line, size_t first, size_t end, uint64_t tick)
{
    if (line->each)
        return (size_t)((tick - line->edges[0]) / line->each);
    for (size_t span = end - first; span > 1; span -= span / 2)
        first += line->edges[first + span / 2] <= tick ? span / 2 : 0;
    return first;
}

/* Lists the tuples that the lane keeps, but for the certain ones, and returns how many. It writes
 * each candidate and advances only past those it keeps: branches would be unpredictable. */
static size_t walk_blocks(const chance_line *line, block_lane *lane, uint16_t *kept)
{
    double rolls[PACED_AT_ONCE][2];
    weir_dice_roll_many(&lane->dice, (double *)rolls, 2 * line->cut_count);
    size_t count = 0, first = 0;
    uint64_t mark = lane->mark;
    bool taken = lane->taken;
    for (size_t block = 0;; block++) {
        size_t cut = line->cuts[block];
        uint64_t start = block * TICKS_IN_ONE, before = edge_of(line, cut) - start;
        kept[count] = (uint16_t)tuple_at(line, first, cut, start + mark);
        count += !taken & (mark < before);
        taken |= mark < before;
        if (block == line->cut_count)
            break;
        uint64_t after = edge_of(line, cut + 1) - start - TICKS_IN_ONE;
        bool for_next = rolls[block][0] * (double)(int64_t)before < (double)(int64_t)after;
        kept[count] = (uint16_t)cut;
        count += !taken | for_next;
        taken &= for_next;
        mark = mark_from(after, rolls[block][1]);
        first = cut + 1;
    }
    lane->mark = mark;
    lane->taken = taken;
    return count;
}

static bool pick_lanes(weir_pacer *pacer, const weir_shedder_setting *setting,
                       const chance_line *line, uint64_t first, weir_picks *picks)
{
    pacer->filled = edge_of(line, line->count) % TICKS_IN_ONE;
    for (size_t lane = 0; lane < setting->lanes; lane++, picks++) {
        uint16_t drawn[PACED_AT_ONCE + 1];
        size_t drawn_count = walk_blocks(line, &pacer->lanes[lane], drawn);
        size_t end = picks->count + drawn_count + line->certain_count;
        if (!weir_picks_reserve(picks, end, setting->heap))
            return false;
        for (size_t i = 0, certain = 0, at = picks->count; at < end; at++) {
            bool is_certain = certain < line->certain_count &&
                              (i == drawn_count || line->certain[certain] < drawn[i]);
            /* NOLINTNEXTLINE(clang-analyzer-core.*): `end` counts the two lists. */
            picks->numbers[at] = first + (is_certain ? line->certain[certain++] : drawn[i++]);
        }
        picks->count = end;
    }
    return true;
}

bool weir_pacer_pick(weir_pacer *pacer, const weir_shedder_setting *setting, const uint64_t *ticks,
                     size_t count, uint64_t first, weir_picks *picks)
{
    chance_line line;
    lay_out(&line, pacer->filled, ticks, count);
    return pick_lanes(pacer, setting, &line, first, picks);
}

bool weir_pacer_pick_evenly(weir_pacer *pacer, const weir_shedder_setting *setting, uint64_t ticks,
                            size_t count, uint64_t first, weir_picks *picks)
{
    chance_line line;
    line.count = count;
    line.each = ticks;
    line.edges[0] = pacer->filled;
    line.certain_count = 0;
    line.cut_count = (size_t)(edge_of(&line, count) / TICKS_IN_ONE);
    for (size_t block = 0; block < line.cut_count; block++)
        line.cuts[block] = (uint16_t)tuple_at(&line, 0, count, (block + 1) * TICKS_IN_ONE - 1);
    line.cuts[line.cut_count] = (uint16_t)count;
    return pick_lanes(pacer, setting, &line, first, picks);
}

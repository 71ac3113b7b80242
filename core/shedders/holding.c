#include "shedders/holding.h"

#include "base/error.h"
#include "internal/sort.h"

weir_status weir_holder_init(weir_holder *holder, const weir_shedder_setting *setting,
                             double pane_tuples, weir_error *error)
{
    if (pane_tuples == 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: pane_tuples is not set; give the tuples in a mean pane",
                         setting->type->descriptor.name);
    /* Starting from a half rounds the first quota to the nearest. */
    *holder = (weir_holder){.pane_tuples = pane_tuples, .carried = 0.5};
    holder->lanes = weir_heap_new(setting->heap, setting->lanes, sizeof *holder->lanes);
    if (!holder->lanes)
        return WEIR_FAIL_MEMORY(error);
    for (size_t lane = 0; lane < setting->lanes; lane++)
        holder->lanes[lane].dice = dice_for_lane(setting, lane);
    return WEIR_OK;
}

void weir_holder_free(weir_holder *holder, const weir_shedder_setting *setting)
{
    for (size_t lane = 0; holder->lanes && lane < setting->lanes; lane++)
        weir_heap_free(setting->heap, holder->lanes[lane].tuples, holder->lanes[lane].room,
                       sizeof(held_tuple));
    weir_heap_free(setting->heap, holder->lanes, setting->lanes, sizeof *holder->lanes);
}

static size_t next_quota(weir_holder *self, double rate)
{
    /* At rate 1 nothing is shed, however long the pane. */
    if (rate == 1)
        return SIZE_MAX;
    double due = self->carried + rate * self->pane_tuples, whole = floor(due);
    self->carried = due - whole;
    return whole < 1 ? 1 : (size_t)whole;
}

bool weir_holder_prepare(weir_holder *holder, const weir_shedder_setting *setting,
                         const weir_offer *offer)
{
    if (offer->count == 0)
        return true;
    if (holder->quota == 0)
        holder->quota = next_quota(holder, offer->rate);
    uint64_t tuples = holder->seen + offer->count;
    size_t most = tuples < holder->quota ? (size_t)tuples : holder->quota;
    for (holding_lane *lane = holder->lanes; lane < holder->lanes + setting->lanes; lane++) {
        if (most < lane->room)
            continue;
        size_t room = 1 + (most < holder->quota / 2 ? 2 * most : holder->quota);
        held_tuple *moved =
            weir_heap_resize(setting->heap, lane->tuples, lane->room, room, sizeof *moved);
        if (!moved)
            return false;
        lane->tuples = moved;
        lane->room = room;
    }
    return true;
}

/* The picks' chances and places serve as room for the sorting. */
static bool list_in_order(const holding_lane *lane, weir_heap *heap, weir_picks *picks)
{
    if (lane->count == 0)
        return true;
    if (!weir_picks_reserve(picks, lane->count, heap))
        return false;
    for (size_t i = 0; i < lane->count; i++)
        picks->chances[i] = (double)lane->tuples[i].number;
    if (!weir_sort_order(picks->chances, lane->count, heap, picks->places))
        return false;
    for (size_t i = 0; i < lane->count; i++) {
        held_tuple tuple = lane->tuples[picks->places[i]];
        picks->numbers[i] = tuple.number;
        picks->places[i] = tuple.place;
        picks->sizes[i] = tuple.size;
    }
    picks->count = lane->count;
    return true;
}

bool weir_holder_close(weir_holder *holder, const weir_shedder_setting *setting, weir_picks *picks)
{
    for (holding_lane *lane = holder->lanes; lane < holder->lanes + setting->lanes; lane++) {
        if (!list_in_order(lane, setting->heap, picks))
            return false;
        /* A pane with nothing to keep has lost nothing. */
        picks->rate = lane->count > 0 ? (double)lane->count / (double)holder->seen : 1;
        picks++;
        *lane = (holding_lane){.dice = lane->dice, .tuples = lane->tuples, .room = lane->room};
    }
    holder->quota = 0;
    holder->seen = 0;
    return true;
}

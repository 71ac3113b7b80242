/* What the shedders share that hold a sample of fixed size until the pane closes. */
#ifndef WEIR_SHEDDERS_HOLDING_H
#define WEIR_SHEDDERS_HOLDING_H

#include "shedders/dice.h"

typedef struct {
    uint64_t number;
    size_t place;
    double size;
} held_tuple;

typedef struct {
    weir_dice dice;
    held_tuple *tuples;
    size_t count, room;
    /* The rest is varopt's. */
    size_t large;
    double small_total, dropped_sizes, dropped_squares;
} holding_lane;

typedef struct {
    double pane_tuples;
    double carried; /* the fraction of a tuple that earlier panes left unused */
    size_t quota;   /* of the open pane; 0 before its first tuple */
    uint64_t seen;  /* likewise */
    holding_lane *lanes;
} weir_holder;

WEIR_MUST_USE weir_status weir_holder_init(weir_holder *holder, const weir_shedder_setting *setting,
                                           double pane_tuples, weir_error *error);
void weir_holder_free(weir_holder *holder, const weir_shedder_setting *setting);

/* Settles the pane's quota at its first tuple, and gives every lane room for its tuples after this
 * offer and for one more. False if memory runs out. */
WEIR_MUST_USE bool weir_holder_prepare(weir_holder *holder, const weir_shedder_setting *setting,
                                       const weir_offer *offer);

/* Tells the handle of a tuple that the lane takes in, unless this offer closes the pane. */
static inline bool holder_announce(const weir_shedder_setting *setting, const weir_offer *offer,
                                   held_tuple tuple, weir_picks *picks)
{
    if (offer->closes)
        return true;
    if (picks->count == picks->capacity &&
        !weir_picks_reserve(picks, picks->count + 1, setting->heap))
        return false;
    picks->numbers[picks->count] = tuple.number;
    picks->places[picks->count++] = tuple.place;
    return true;
}

/* Makes each lane's tuples its picks, with their sizes and the share kept, and opens the next pane.
 */
WEIR_MUST_USE bool weir_holder_close(weir_holder *holder, const weir_shedder_setting *setting,
                                     weir_picks *picks);

#define PANE_TUPLES_PARAM(options)                                                                 \
    {                                                                                              \
        "pane_tuples", WEIR_PARAM_REAL, offsetof(options, pane_tuples),                            \
            .max = 1e15, .above_min = true,                                                        \
            .help = "a pane's sample has the rate times this many tuples; by default the "         \
                    "mean of the panes that are not empty"                                         \
    }

#endif

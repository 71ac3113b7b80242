/* VarOpt (Cohen, Duffield, Kaplan, Lund and Thorup 2009, algorithm 1). It holds k tuples of a pane:
 * the *large* ones, whose size is above a threshold, for certain, and *small* ones that each stand
 * for the threshold. A new tuple raises the threshold until the k + 1 chances min(1, size /
 * threshold) add up to k, and one tuple is dropped, each with 1 less its chance.
 *
 * No other sample of k tuples has a lower mean variance over the subsets of any one size, and the
 * tuples' fates are negatively correlated. It takes time O(log k) for each tuple, and space for k.
 *
 * A lane's array begins with the large tuples, as a heap with the least on top. Once the lane is
 * full, a vacant entry follows, which knows the vacant place, and then the small tuples. */
#include "base/error.h"
#include "shedders/holding.h"
#include "shedders/sizes.h"

enum {
    TUPLES_AT_ONCE = 512
};

typedef struct {
    weir_holder holder;
    sizer sizes;
} varopt_state;

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    const weir_varopt_options *options = setting->options;
    varopt_state *self = *state = weir_heap_new(setting->heap, 1, sizeof *self);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    weir_status status = sizer_init(&self->sizes, options->plus_mean, options->reserved, error);
    return status ? status : weir_holder_init(&self->holder, setting, options->pane_tuples, error);
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    varopt_state *self = state;
    weir_holder_free(&self->holder, setting);
    weir_heap_free(setting->heap, self, 1, sizeof *self);
}

static void push_large(holding_lane *lane, held_tuple tuple)
{
    size_t at = lane->large++;
    for (; at > 0 && lane->tuples[(at - 1) / 2].size > tuple.size; at = (at - 1) / 2)
        lane->tuples[at] = lane->tuples[(at - 1) / 2];
    lane->tuples[at] = tuple;
}

/* Moves the least of the large tuples to just past the heap. */
static void pop_large(holding_lane *lane)
{
    held_tuple *heap = lane->tuples, moved = heap[--lane->large], least = heap[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < lane->large; at = child) {
        child += child + 1 < lane->large && heap[child + 1].size < heap[child].size;
        if (heap[child].size >= moved.size)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    heap[lane->large] = least;
}

static double threshold_of(const holding_lane *lane)
{
    size_t small = lane->count - lane->large;
    return small > 0 ? lane->small_total / (double)small : 0;
}

/* Those before `old_small` have just become small. The others all have one chance to be dropped. */
static size_t choose_dropped(holding_lane *lane, size_t old_small)
{
    double roll = weir_dice_roll(&lane->dice), threshold = threshold_of(lane);
    for (size_t at = lane->large; at < old_small; at++) {
        roll -= 1 - lane->tuples[at].size / threshold;
        /* With no others, only rounding can leave some of the roll. */
        if (roll < 0 || at == lane->count)
            return at;
    }
    return old_small +
           (size_t)(weir_dice_roll(&lane->dice) * (double)(lane->count + 1 - old_small));
}

/* Adds a tuple to a full lane, drops one, and says whether that is another. */
static bool exchange(holding_lane *lane, held_tuple tuple)
{
    size_t old_small = lane->large + 1;
    if (tuple.size * (double)(lane->count - lane->large) >= lane->small_total) {
        push_large(lane, tuple);
    } else {
        lane->tuples[lane->large] = tuple;
        lane->small_total += tuple.size;
    }
    while (lane->large > 0 && lane->small_total >= ((double)lane->count - (double)lane->large) *
                                                       lane->tuples[0].size) {
        lane->small_total += lane->tuples[0].size;
        pop_large(lane);
    }
    size_t at = choose_dropped(lane, old_small);
    held_tuple dropped = lane->tuples[at];
    lane->tuples[at] = lane->tuples[lane->large];
    lane->tuples[lane->large] = dropped;
    lane->dropped_sizes += dropped.size;
    lane->dropped_squares += dropped.size * dropped.size;
    return dropped.number != tuple.number;
}

static bool take_in(holding_lane *lane, size_t quota, held_tuple *tuple)
{
    if (lane->count == quota) {
        tuple->place = lane->tuples[lane->large].place;
        return exchange(lane, *tuple);
    }
    tuple->place = lane->count++;
    push_large(lane, *tuple);
    lane->tuples[lane->count].place = lane->count;
    return true;
}

static bool take_in_all(varopt_state *self, const weir_shedder_setting *setting,
                        const weir_offer *offer, weir_picks *picks)
{
    weir_holder *holder = &self->holder;
    for (size_t done = 0; done < offer->count; done += TUPLES_AT_ONCE) {
        size_t count = weir_offer_left(offer, done, TUPLES_AT_ONCE);
        double sizes[TUPLES_AT_ONCE];
        for (size_t i = 0; i < count; i++)
            sizes[i] = sizer_next(&self->sizes, offer->values[(done + i) * offer->stride]);
        for (size_t lane = 0; lane < setting->lanes; lane++) {
            for (size_t i = 0; i < count; i++) {
                held_tuple tuple = {.number = offer->first + done + i, .size = sizes[i]};
                if (tuple.size > 0 && take_in(&holder->lanes[lane], holder->quota, &tuple) &&
                    !holder_announce(setting, offer, tuple, &picks[lane]))
                    return false;
            }
        }
    }
    holder->seen += offer->count;
    return true;
}

static bool close_pane(weir_holder *holder, const weir_shedder_setting *setting, weir_picks *picks)
{
    for (size_t i = 0; i < setting->lanes; i++) {
        holding_lane *lane = &holder->lanes[i];
        picks[i].threshold = threshold_of(lane);
        picks[i].dropped_sizes = lane->dropped_sizes;
        picks[i].dropped_squares = lane->dropped_squares;
        if (lane->large < lane->count)
            lane->tuples[lane->large] = lane->tuples[lane->count];
    }
    if (!weir_holder_close(holder, setting, picks))
        return false;
    for (weir_picks *lane = picks; lane < picks + setting->lanes; lane++)
        for (size_t i = 0; i < lane->count; i++)
            lane->chances[i] =
                lane->sizes[i] < lane->threshold ? lane->sizes[i] / lane->threshold : 1;
    return true;
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    varopt_state *self = state;
    bool ok = weir_holder_prepare(&self->holder, setting, offer) &&
              take_in_all(self, setting, offer, picks) &&
              (!offer->closes || close_pane(&self->holder, setting, picks));
    return ok ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static bool ignores_zeros(const void *options)
{
    return !((const weir_varopt_options *)options)->plus_mean;
}

static double *pane_tuples(void *options)
{
    return &((weir_varopt_options *)options)->pane_tuples;
}

static const weir_varopt_options defaults = WEIR_VAROPT_OPTIONS_INIT;
static const weir_param params[] = {
    PANE_TUPLES_PARAM(weir_varopt_options), PLUS_MEAN_PARAM(weir_varopt_options), {0}};

const weir_shedder_type weir_varopt_shedder = {
    .descriptor = {"varopt",
                   "keeps a sample of fixed size from each pane, with chances in proportion to "
                   "abs(value)",
                   params, sizeof defaults, &defaults},
    .decides = WEIR_DECIDES_IN_PLACES,
    .reads_values = true,
    .own_chances = true,
    .own_sizes = true,
    .paced = true,
    .proofs = WEIR_PROOF_NEGATIVE,
    .ignores_zeros = ignores_zeros,
    .pane_tuples = pane_tuples,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create_varopt(const weir_varopt_options *options, weir_shedder **shedder,
                                       weir_error *error)
{
    return weir_shedder_create_lanes(&weir_varopt_shedder, options, 1, shedder, error);
}

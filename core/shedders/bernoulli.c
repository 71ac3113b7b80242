/* Bernoulli sampling: each tuple is kept by a draw of its own, which sampling/draws.h defines. It
 * is the shedder of Babcock, Datar and Motwani (2004), and the one for which every bound is proved.
 * It takes a draw for each tuple, and constant space. */
#include "shedders/handle.h"

#include "aggregates/summary.h"
#include "base/error.h"
#include "shedders/dice.h"

#include <string.h>

enum {
    WORD_BITS = 32,
    WORDS = 16, /* of verdicts at a time, for each lane */
    TUPLES_AT_ONCE = WORDS * WORD_BITS
};

/* One lane draws by itself, and several in groups. */
typedef struct {
    uint64_t key;
    uint64_t next; /* the tuple that `state` draws for */
    uint32_t state[4];
    weir_trials groups[];
} generator;

static size_t group_count(const weir_shedder_setting *setting)
{
    return setting->lanes == 1 ? 0 : (setting->lanes + WEIR_TRIAL_GROUP - 1) / WEIR_TRIAL_GROUP;
}

static size_t state_bytes(const weir_shedder_setting *setting)
{
    return sizeof(generator) + group_count(setting) * sizeof(weir_trials);
}

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    const weir_shedder_options *options = setting->options;
    generator *self = *state = weir_heap_new(setting->heap, 1, state_bytes(setting));
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    self->key = lane_key(setting, 0);
    for (size_t group = 0; group < group_count(setting); group++)
        weir_trials_init(&self->groups[group], options->seed, options->stream,
                         options->trial + group * WEIR_TRIAL_GROUP, setting->kernel);
    return WEIR_OK;
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    weir_heap_free(setting->heap, state, 1, state_bytes(setting));
}

/* Brings the state to a tuple, after a seek or after tuples that needed no draw. */
static void catch_up(generator *self, uint64_t tuple)
{
    uint64_t block = tuple - tuple % DRAW_BLOCK;
    if (self->next <= block || self->next > tuple) {
        draw_seed(self->state, 1, self->key, tuple);
        self->next = block;
    }
    for (; self->next < tuple; self->next++)
        draw_next(self->state, 1);
}

/* Writes every tuple and advances only past those it keeps: a branch would be unpredictable. */
WEIR_INLINE size_t sift(generator *self, uint64_t first, double rate, size_t count, bool copies,
                        const double *values, double *kept_values, size_t *kept_positions)
{
    uint32_t limit = weir_draw_limit(rate), state[4];
    if (limit == UINT32_MAX) {
        if (copies)
            memmove(kept_values, values, count * sizeof *values);
        for (size_t tuple = 0; !copies && tuple < count; tuple++)
            kept_positions[tuple] = tuple;
        return count;
    }
    if (self->next != first)
        catch_up(self, first);
    self->next = first + count;
    memcpy(state, self->state, sizeof state);
    size_t kept = 0;
    for (size_t tuple = 0; tuple < count;) {
        if ((first + tuple) % DRAW_BLOCK == 0)
            draw_seed(state, 1, self->key, first + tuple);
        for (size_t end = tuple + draw_span(first + tuple, count - tuple); tuple < end; tuple++) {
            if (copies)
                kept_values[kept] = values[tuple];
            else
                kept_positions[kept] = tuple;
            kept += draw_next(state, 1) <= limit;
        }
    }
    memcpy(self->state, state, sizeof state);
    return kept;
}

static bool pick_alone(const weir_shedder_setting *setting, generator *self, weir_offer offer,
                       weir_picks *picks)
{
    size_t positions[TUPLES_AT_ONCE];
    size_t kept = sift(self, offer.first, offer.rate, offer.count, false, NULL, NULL, positions);
    if (!weir_picks_reserve(picks, picks->count + kept, setting->heap))
        return false;
    for (size_t i = 0; i < kept; i++)
        picks->numbers[picks->count + i] = offer.first + positions[i];
    picks->count += kept;
    return true;
}

/* For each lane of a group: a bit for each tuple, set if it is kept, and the number of those. */
typedef struct {
    uint32_t words[WORDS][WEIR_TRIAL_GROUP], kept[WEIR_TRIAL_GROUP];
} verdicts;

WEIR_INLINE void judge(const uint32_t *draws, size_t count, uint32_t limit, verdicts *found)
{
    for (size_t first = 0; first < count; first += WORD_BITS) {
        uint32_t word[WEIR_TRIAL_GROUP] = {0}, kept[WEIR_TRIAL_GROUP] = {0};
        for (size_t tuple = count < first + WORD_BITS ? count : first + WORD_BITS;
             tuple-- > first;) {
            WEIR_EACH_LANE(lane, WEIR_TRIAL_GROUP) {
                uint32_t keeps = draws[tuple * WEIR_TRIAL_GROUP + lane] <= limit;
                word[lane] += word[lane] + keeps;
                kept[lane] += keeps;
            }
        }
        WEIR_EACH_LANE(lane, WEIR_TRIAL_GROUP) {
            found->words[first / WORD_BITS][lane] = word[lane];
            found->kept[lane] += kept[lane];
        }
    }
}
WEIR_KERNEL_CLONES(judge, (const uint32_t *draws, size_t count, uint32_t limit, verdicts *found),
                   (draws, count, limit, found))

static bool pick_in_groups(const weir_shedder_setting *setting, generator *self, weir_offer offer,
                           weir_picks *picks)
{
    uint32_t draws[TUPLES_AT_ONCE * WEIR_TRIAL_GROUP];
    verdicts found;
    for (size_t lane = 0; lane < setting->lanes; lane++, picks++) {
        size_t at = lane % WEIR_TRIAL_GROUP;
        if (at == 0) {
            memset(&found, 0, sizeof found);
            weir_trials_draw(&self->groups[lane / WEIR_TRIAL_GROUP], offer.count, draws);
            judge_on[setting->kernel](draws, offer.count, weir_draw_limit(offer.rate), &found);
        }
        size_t count = picks->count;
        if (!weir_picks_reserve(picks, count + found.kept[at], setting->heap))
            return false;
        for (size_t word = 0; word * WORD_BITS < offer.count; word += 2) {
            uint64_t bits = found.words[word][at] | (uint64_t)found.words[word + 1][at]
                                                        << WORD_BITS;
            for (; bits; bits &= bits - 1)
                picks->numbers[count++] =
                    offer.first + word * WORD_BITS + (unsigned)__builtin_ctzll(bits);
        }
        picks->count = count;
    }
    return true;
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    for (size_t done = 0; done < offer->count; done += TUPLES_AT_ONCE) {
        weir_offer part = {.rate = offer->rate,
                           .first = offer->first + done,
                           .count = weir_offer_left(offer, done, TUPLES_AT_ONCE)};
        if (!(setting->lanes == 1 ? pick_alone : pick_in_groups)(setting, state, part, picks))
            return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

static const weir_shedder_options defaults = WEIR_SHEDDER_OPTIONS_INIT;

const weir_shedder_type weir_bernoulli_shedder = {
    .descriptor = {"bernoulli", "keeps each tuple by a draw of its own", NULL, sizeof defaults,
                   &defaults},
    .proofs = WEIR_PROOF_INDEPENDENT | WEIR_PROOF_NEGATIVE | WEIR_PROOF_UNIFORM,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create(const weir_shedder_options *options, weir_shedder **shedder,
                                weir_error *error)
{
    return weir_shedder_create_lanes(&weir_bernoulli_shedder, options, 1, shedder, error);
}

void weir_shedder_seek(weir_shedder *shedder, uint64_t index)
{
    if (!shedder || shedder->setting.type != &weir_bernoulli_shedder)
        return;
    shedder->next = shedder->pane_first = index;
}

static weir_status check_call(const weir_shedder *shedder, double rate, size_t *kept_count,
                              weir_error *error)
{
    WEIR_REQUIRE(shedder);
    WEIR_REQUIRE(kept_count);
    *kept_count = 0;
    if (shedder->setting.type != &weir_bernoulli_shedder)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "%s: select and filter are for bernoulli; call weir_shedder_offer",
                         shedder->setting.type->descriptor.name);
    return weir_rate_check(rate, error);
}

weir_status weir_shedder_select(weir_shedder *shedder, double rate, size_t count, size_t *kept,
                                size_t *kept_count, weir_error *error)
{
    weir_status status = check_call(shedder, rate, kept_count, error);
    if (status || count == 0)
        return status;
    WEIR_REQUIRE(kept);
    *kept_count = sift(shedder->state, shedder->next, rate, count, false, NULL, NULL, kept);
    shedder->next += count;
    return WEIR_OK;
}

weir_status weir_shedder_filter(weir_shedder *shedder, double rate, const double *values,
                                size_t count, double *kept, size_t *kept_count, weir_error *error)
{
    weir_status status = check_call(shedder, rate, kept_count, error);
    if (status || count == 0)
        return status;
    WEIR_REQUIRE(values);
    WEIR_REQUIRE(kept);
    *kept_count = sift(shedder->state, shedder->next, rate, count, true, values, kept, NULL);
    shedder->next += count;
    return WEIR_OK;
}

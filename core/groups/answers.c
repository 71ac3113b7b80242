/* Reads a table of groups: which it holds, and their answers and intervals. */
#include "base/error.h"
#include "groups/table.h"
#include "internal/normal.h"

#include <math.h>

extern const weir_method_type weir_raw_method;
extern const weir_aggregate weir_sum_aggregate, weir_count_aggregate, weir_avg_aggregate;

size_t weir_groups_count(const weir_groups *groups)
{
    return groups ? groups->answered : 0;
}

uint64_t weir_groups_key(const weir_groups *groups, size_t index)
{
    return index < weir_groups_count(groups) ? groups->groups[index].key : 0;
}

size_t weir_groups_find(const weir_groups *groups, uint64_t key)
{
    const group *found = weir_group_of(groups, key);
    size_t index = found ? (size_t)(found - groups->groups) : SIZE_MAX;
    return index < groups->answered ? index : groups->answered;
}

uint64_t weir_groups_sampled(const weir_groups *groups, uint64_t key)
{
    const group *found = groups ? weir_group_of(groups, key) : NULL;
    return found ? (uint64_t)fmin(fmax(found->window[SUM_SAMPLED], 0), 0x1p63) : 0;
}

weir_split_basis weir_split_basis_of(const weir_method_type *type)
{
    if (type == &weir_raw_method)
        return WEIR_SPLIT_NOTHING;
    return type->state_size ? WEIR_SPLIT_HISTORY : WEIR_SPLIT_SAMPLE;
}

weir_group_guess weir_groups_guess(const weir_groups *groups, const weir_whole *whole, size_t index)
{
    static const group unseen;
    const group *one = index < groups->answered ? &groups->groups[index] : &unseen;
    const group_model *model = model_of(groups);
    size_t memory = whole->basis == WEIR_SPLIT_HISTORY ? groups->best : 0;
    double factor = groups->magnification;
    weir_whole magnified = {whole->basis, whole->estimate * factor, whole->sd * factor};
    weir_group_guess guess = whole->basis == WEIR_SPLIT_NOTHING
                                 ? model->raw(one)
                                 : model->guess(groups, &magnified, memory, one);
    if (factor != 1) {
        guess.estimate /= factor;
        guess.sd /= factor;
        guess.grain /= factor;
        guess.kept /= factor;
    }
    guess.sampled = one->window[SUM_SAMPLED];
    return guess;
}

/* Whether the sample may hold all of the group. It may if the score test does not reject 0 for the
 * number of its dropped tuples, or if all that stands for them is one grain. */
static bool may_be_whole(const weir_group_guess *guess, double critical)
{
    return guess->may_be_gone || (guess->grain > 0 && (guess->expected < critical * critical ||
                                                       guess->sd <= guess->grain));
}

/* With a grain, this is the score interval of a Poisson count of grains (Wilson, 1927): it leans
 * away from 0, and has a width even where the estimate is 0. */
weir_answer weir_group_answer(const weir_group_guess *guess, double critical)
{
    double lean = critical * critical * guess->grain / 2;
    double reach = hypot(critical * guess->sd, lean);
    weir_answer found = {.size = sizeof(weir_answer),
                         .estimate = guess->estimate,
                         .sd = hypot(guess->sd, guess->grain),
                         .low = guess->estimate - (reach + (guess->can_fall ? lean : -lean)),
                         .high = guess->estimate + (reach + (guess->can_rise ? lean : -lean))};
    if (may_be_whole(guess, critical)) {
        found.low = fmin(found.low, guess->kept);
        found.high = fmax(found.high, guess->kept);
    }
    return found;
}

/* Finding the normal quantile costs more than a group's answer, so the last one is remembered. */
static double critical_value(weir_groups *self, double delta)
{
    if (delta != self->last_delta)
        self->last_critical = weir_normal_upper(delta / 2);
    self->last_delta = delta;
    return self->last_critical;
}

weir_status weir_groups_answer(const weir_groups *groups, const weir_method *method, uint64_t key,
                               double delta, weir_answer *answer, weir_error *error)
{
    WEIR_REQUIRE(groups);
    weir_answer all = WEIR_ANSWER_INIT;
    weir_status status;
    if ((status =
             weir_struct_check(answer, WEIR_SIZE_THROUGH(weir_answer, alarm), "answer", error)) ||
        (status = weir_method_answer(method, 0, delta, &all, error)))
        return status;
    if (groups->closed < groups->panes)
        return WEIR_FAIL(error, WEIR_ERROR_STATE, "there is no answer before a window has ended");
    const weir_aggregate *aggregate = groups->form == WEIR_FORM_MEAN    ? &weir_avg_aggregate
                                      : groups->form == WEIR_FORM_TOTAL ? &weir_sum_aggregate
                                                                        : &weir_count_aggregate;
    weir_latest latest;
    if ((status = weir_method_latest(method, aggregate, &latest, error)))
        return status;

    weir_whole whole = {weir_split_basis_of(weir_method_type_of(method)), all.estimate, all.sd};
    weir_group_guess guess = weir_groups_guess(groups, &whole, weir_groups_find(groups, key));
    weir_answer found = weir_group_answer(&guess, critical_value((weir_groups *)groups, delta));
    found.alarm = all.alarm;
    weir_result_store(&found, sizeof found, answer);
    return WEIR_OK;
}

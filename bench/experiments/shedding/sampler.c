#include "experiments/shedding/sampler.h"

#define SAMPLER(name) extern const sampler_type name##_sampler;
#include "experiments/shedding/samplers.def"
#undef SAMPLER

const sampler_type *sampler_choose(const sampler_job *job)
{
    static const sampler_type *const samplers[] = {
#define SAMPLER(name) &name##_sampler,
#include "experiments/shedding/samplers.def"
#undef SAMPLER
    };
    size_t chosen = 0;
    while (chosen + 1 < LENGTH(samplers) && !samplers[chosen]->serves(job))
        chosen++;
    return samplers[chosen];
}

weir_trials *sampler_trials(const sampler_job *job)
{
    weir_trials *groups = arena_new(job->memory, sampler_groups(job), sizeof *groups);
    for (size_t group = 0; group < sampler_groups(job); group++)
        weir_trials_init(&groups[group], job->seed, SHEDDER_STREAM,
                         job->first_trial + group * WEIR_TRIAL_GROUP, job->kernel);
    return groups;
}

const double *batch_rows(const batch *tuples, size_t columns, size_t first, size_t count,
                         double *room)
{
    if (columns == 1 && count > 0)
        return tuples->values[0] + first;
    for (size_t tuple = 0; tuple < count; tuple++)
        for (size_t at = 0; at < columns; at++)
            room[tuple * columns + at] = tuples->values[at][first + tuple];
    return room;
}

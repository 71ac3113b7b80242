#include "experiments/shedding/engine.h"

#define ENGINE(name) extern const engine_type name##_engine;
#include "experiments/shedding/engines.def"
#undef ENGINE

const engine_type *engine_choose(const engine_job *job)
{
    static const engine_type *const engines[] = {
#define ENGINE(name) &name##_engine,
#include "experiments/shedding/engines.def"
#undef ENGINE
    };
    size_t chosen = 0;
    while (chosen + 1 < LENGTH(engines) && !engines[chosen]->serves(job))
        chosen++;
    return engines[chosen];
}

weir_trials *engine_trials(const engine_job *job)
{
    weir_trials *groups = arena_new(job->memory, engine_groups(job), sizeof *groups);
    for (size_t group = 0; group < engine_groups(job); group++)
        weir_trials_init(&groups[group], job->shedder.seed, SHEDDER_STREAM,
                         job->shedder.first_trial + group * WEIR_TRIAL_GROUP, job->kernel);
    return groups;
}

bool engine_make_shedders(const engine_job *job, weir_shedder ***shedders, failure *why)
{
    *shedders = arena_new(job->memory, job->rate_count, sizeof(weir_shedder *));
    for (size_t i = 0; i < job->rate_count; i++)
        if (!((*shedders)[i] = shedder_make(job->plan, job->shedder, why)))
            return false;
    return true;
}

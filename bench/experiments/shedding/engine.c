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

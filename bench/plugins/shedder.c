/* A plug-in as a shedder. It sees each pane whole, and the library counts what it drops. */
#include "internal/hash.h"
#include "plugins/complain.h"
#include "plugins/instance.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    weir_plugin_pane pane; /* first, so that `keep` finds the rest from it */
    instance running;
    const weir_shedder_setting *setting;
    uint64_t first;
    weir_picks *picks;
    weir_error refusal; /* of `keep`, in case the plug-in passes over it */
    double *values;
    size_t value_capacity;
} shedder_state;

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    const adapter_options *options = setting->options;
    const weir_shedder_options *given = &options->head.shedder;
    shedder_state *self = *state = memory_new(1, sizeof *self);
    self->setting = setting;
    uint64_t *seeds = memory_new(setting->lanes, sizeof *seeds);
    for (size_t lane = 0; lane < setting->lanes; lane++)
        seeds[lane] = instance_seed(
            weir_seed_branch(weir_seed_branch(given->seed, given->stream), given->trial + lane));
    weir_plugin_setting asked = instance_setting("");
    asked.series = setting->lanes;
    asked.seeds = seeds;
    weir_status status = instance_create(&self->running, options, asked, error);
    free(seeds);
    return status;
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    (void)setting;
    shedder_state *self = state;
    instance_destroy(&self->running);
    free(self->values);
    free(self);
}

static weir_status take_pick(shedder_state *self, size_t series, size_t position, double chance,
                             weir_error *error)
{
    const weir_plugin_pane *pane = &self->pane;
    if (series >= self->setting->lanes || position >= pane->count)
        return complain(error, "series %zu keeps position %zu, of %zu series and %zu tuples",
                        series, position, self->setting->lanes, pane->count);
    weir_picks *picks = &self->picks[series];
    if (picks->count && picks->numbers[picks->count - 1] >= self->first + position)
        return complain(error, "it keeps position %zu twice, or out of order", position);
    if (!(chance > 0 && chance <= 1))
        return complain(error, "a kept tuple's chance is %g; it must be above 0 and at most 1",
                        chance);
    if (!self->setting->type->own_chances && chance != pane->rate)
        return complain(error, "it claims independent draws at the rate %g, but a chance is %g",
                        pane->rate, chance);
    if (!weir_picks_reserve(picks, picks->count + 1, self->setting->heap))
        memory_exhausted();
    picks->numbers[picks->count] = self->first + position;
    picks->chances[picks->count++] = chance;
    return WEIR_OK;
}

static weir_status keep(const weir_plugin_pane *pane, size_t series, size_t position, double chance,
                        weir_error *error)
{
    shedder_state *self = (shedder_state *)pane;
    if (!self->refusal.status && !take_pick(self, series, position, chance, &self->refusal))
        return WEIR_OK;
    if (error)
        *error = self->refusal;
    return self->refusal.status;
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    (void)setting;
    shedder_state *self = state;
    self->values =
        memory_reserve(self->values, &self->value_capacity, offer->count + 1, sizeof(double));
    for (size_t i = 0; i < offer->count; i++)
        self->values[i] = offer->values[i * offer->stride];
    self->pane =
        (weir_plugin_pane){sizeof self->pane, offer->rate, offer->count, self->values, keep};
    self->first = offer->first;
    self->picks = picks;
    instance *running = &self->running;
    instance_enter(running);
    weir_status status = running->owner->table.shed(running->state, &self->pane, &running->error);
    if (self->refusal.status)
        status = (running->error = self->refusal).status;
    return instance_leave(running, status, error);
}

void dress_as_shedder(adapter *self, adapter_options *defaults)
{
    bool independent = self->table.flags & WEIR_PLUGIN_INDEPENDENT;
    defaults->head.shedder = (weir_shedder_options)WEIR_SHEDDER_OPTIONS_INIT;
    self->registry = &weir_shedder_registry;
    self->shedder = (weir_shedder_type){
        .decides = WEIR_DECIDES_BY_PANE,
        .reads_values = true,
        .own_chances = !independent,
        .proofs =
            independent ? WEIR_PROOF_INDEPENDENT | WEIR_PROOF_NEGATIVE | WEIR_PROOF_UNIFORM : 0,
        .create = create,
        .destroy = destroy,
        .shed = shed};
}

#include "plugins/instance.h"

#include "measure/cost.h"
#include "plugins/complain.h"
#include "plugins/shared_object.h"

#include <math.h>

weir_plugin_setting instance_setting(const char *query)
{
    return (weir_plugin_setting){.size = sizeof(weir_plugin_setting),
                                 .query = query,
                                 .predicate = "",
                                 .series = 1,
                                 .epsilon = NAN,
                                 .delta = NAN,
                                 .min = -INFINITY,
                                 .max = INFINITY,
                                 .k = NAN,
                                 .q = NAN};
}

void instance_enter(instance *self)
{
    self->error.message[0] = '\0';
    if (self->owner->in_process)
        shared_object_enter(self->owner->title);
}

weir_status instance_blame(const instance *self, weir_status status, weir_error *error)
{
    if (status && error)
        complain(error, "plug-in %s: %.200s", self->owner->title,
                 self->error.message[0] ? self->error.message : "it failed, and gave no message");
    /* Whatever it returned, its callers must not take it for a fault of weir's own. */
    return status ? WEIR_ERROR_STATE : WEIR_OK;
}

weir_status instance_leave(instance *self, weir_status status, weir_error *error)
{
    if (self->owner->in_process && !shared_object_leave() && !status)
        status = complain(&self->error, "it printed to standard output; use standard error");
    return instance_blame(self, status, error);
}

static double bytes_held(void *context)
{
    instance *self = context;
    if (!self->owner || !self->owner->table.bytes)
        return NAN;
    instance_enter(self);
    double bytes = self->owner->table.bytes(self->state);
    return instance_leave(self, WEIR_OK, NULL) || bytes < 0 ? NAN : bytes;
}

static void read_values(const adapter_options *options, weir_plugin_value *values)
{
    const weir_plugin_param *params = options->owner->table.params;
    for (size_t i = 0; params[i].name; i++) {
        values[i] = (weir_plugin_value){0};
        if (params[i].type == WEIR_PLUGIN_REAL)
            values[i].number = options->values[i].real;
        else if (params[i].type == WEIR_PLUGIN_INT)
            values[i].number = (double)options->values[i].integer;
        else if (params[i].type == WEIR_PLUGIN_BOOL)
            values[i].number = options->values[i].flag;
        else
            values[i].text = options->values[i].words;
    }
}

weir_status instance_create(instance *self, const adapter_options *options,
                            weir_plugin_setting setting, weir_error *error)
{
    const adapter *owner = self->owner = options->owner;
    weir_plugin_value values[MAX_PLUGIN_PARAMS];
    read_values(options, values);
    setting.context = owner->table.context;
    setting.params = values;

    instance_enter(self);
    weir_status own = !*setting.query || adapter_serves(owner, setting.query)
                          ? owner->table.create(&setting, &self->state, &self->error)
                          : complain(&self->error, "it serves %s, and not %s", owner->table.queries,
                                     setting.query);
    weir_status status = instance_leave(self, own, error);
    if (own)
        self->owner = NULL;
    if (status)
        instance_destroy(self);
    else if (!owner->table.interval)
        cost_meter_watch(bytes_held, self, owner->in_process);
    return status;
}

void instance_destroy(instance *self)
{
    if (!self->owner)
        return;
    instance_enter(self);
    self->owner->table.destroy(self->state);
    instance_leave(self, WEIR_OK, NULL);
    self->owner = NULL;
}

/* One state of a plug-in. Every call of its code goes through here, so that each failure carries
 * its name, and its memory reaches the cost meter. */
#ifndef BENCH_PLUGINS_INSTANCE_H
#define BENCH_PLUGINS_INSTANCE_H

#include "plugins/adapter.h"

typedef struct {
    const adapter *owner; /* NULL until it is created */
    void *state;
    weir_error error; /* for the plug-in to write */
} instance;

/* For one series; nothing else applies. */
weir_plugin_setting instance_setting(const char *query);

/* Adds the context and the parameters to `setting`. `self` must stay where it is. */
weir_status instance_create(instance *self, const adapter_options *options,
                            weir_plugin_setting setting, weir_error *error);
void instance_destroy(instance *self);

/* Calls a member of the table with the state, those arguments and an error. `error` may be NULL. */
#define INSTANCE_CALL(self, error_out, member, ...)                                                \
    (instance_enter(self),                                                                         \
     instance_leave(self, (self)->owner->table.member((self)->state, __VA_ARGS__, &(self)->error), \
                    error_out))
void instance_enter(instance *self);
weir_status instance_leave(instance *self, weir_status status, weir_error *error);

/* If `status` is a failure, passes on self->error as the plug-in's. */
weir_status instance_blame(const instance *self, weir_status status, weir_error *error);

/* Its low 53 bits, which a language whose numbers are all doubles reads exactly. */
static inline uint64_t instance_seed(uint64_t seed)
{
    return seed & ((UINT64_C(1) << 53) - 1);
}

#endif

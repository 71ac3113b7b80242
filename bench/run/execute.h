/* Runs units on threads. */
#ifndef BENCH_RUN_EXECUTE_H
#define BENCH_RUN_EXECUTE_H

#include "run/plan.h"

/* Gets each finished unit's rows, on any thread but one call at a time. */
typedef bool (*unit_receiver)(void *context, size_t unit_index, const result *rows, failure *why);

/* `skip` has a flag per unit, or is NULL. */
bool execute_units(const plan *work, const bool *skip, size_t threads, unit_receiver receive,
                   void *context, failure *why);

#endif

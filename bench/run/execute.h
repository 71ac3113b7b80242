/* Runs units on threads. */
#ifndef BENCH_RUN_EXECUTE_H
#define BENCH_RUN_EXECUTE_H

#include "run/plan.h"
#include "run/row_store.h"

/* Gets each finished unit and its rows, on any thread but one call at a time. */
typedef bool (*unit_receiver)(void *context, const planned_unit *done, const row_index *rows,
                              failure *why);

bool execute_units(const plan *work, row_store *store, size_t threads, unit_receiver receive,
                   void *context, failure *why);

#endif

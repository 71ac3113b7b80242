#ifndef BENCH_PLUGINS_COMPLAIN_H
#define BENCH_PLUGINS_COMPLAIN_H

#include "util/failure.h"

#include <stdio.h>
#include <weir/base.h>

/* Fills `error`, which must be neither NULL nor among the arguments, and yields its status. A
 * macro, so that analysers see that it is not WEIR_OK. */
#define complain(error, ...)                                                                       \
    (snprintf((error)->message, sizeof(error)->message, __VA_ARGS__),                              \
     (error)->status = WEIR_ERROR_STATE)

#endif

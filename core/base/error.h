#ifndef WEIR_BASE_ERROR_H
#define WEIR_BASE_ERROR_H

#include <weir/base.h>

void weir_error_set(weir_error *error, weir_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fills `error`, which may be NULL, and yields `status`. A macro, so that analysers see that. */
#define WEIR_FAIL(error, status, ...) (weir_error_set(error, status, __VA_ARGS__), (status))
#define WEIR_FAIL_MEMORY(error) WEIR_FAIL(error, WEIR_ERROR_MEMORY, "out of memory")

/* Returns from a public function if the pointer is NULL. The function's `error` must be in scope.
 */
#define WEIR_REQUIRE(pointer)                                                                      \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s is NULL", #pointer);                  \
    } while (0)

#endif

/* How the program fails. A function that can returns false (or NULL) and fills its last argument
 * with one line: the place, the cause, and the mend if it is known. Only cli/ prints it. */
#ifndef BENCH_UTIL_FAILURE_H
#define BENCH_UTIL_FAILURE_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#ifndef LENGTH
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#endif

typedef struct {
    char message[1024];
} failure;

/* The arguments may include why->message, to put a place before it. Control characters become
 * escapes, so the message stays one line. */
void failure_set(failure *why, const char *format, ...) PRINTF_LIKE(2);

/* A macro, so that analysers see the false. */
#define fail(why, ...) (failure_set(why, __VA_ARGS__), (bool)false)

/* One line on standard error, as "weir: warning: ..." or "weir: ...". Safe from any thread. */
void say_warning(const char *format, ...) PRINTF_LIKE(1);
void say_note(const char *format, ...) PRINTF_LIKE(1);

#endif

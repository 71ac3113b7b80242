/* Building text, and reading numbers from it. */
#ifndef BENCH_UTIL_TEXT_H
#define BENCH_UTIL_TEXT_H

#include "util/memory.h"

#include <stdint.h>

/* Growing bytes with a NUL after them. Starts as {0}; free `bytes` with free(). */
typedef struct {
    char *bytes;
    size_t length, capacity;
} text;

void text_add(text *self, const char *string);
void text_add_bytes(text *self, const void *bytes, size_t count);
void text_printf(text *self, const char *format, ...) PRINTF_LIKE(2);
NEVER_NULL const char *text_string(const text *self); /* "" while empty */

/* A new string, to free(). */
NEVER_NULL char *string_printf(const char *format, ...) PRINTF_LIKE(1);
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);

/* The shortest spelling that reads back as the same number. */
typedef struct {
    char text[32];
} number_text;
number_text spell_number(double value);

/* Each reads all of `string`, in decimal, or returns false. A whole number may be written 1e6. */
bool parse_real(const char *string, double *value); /* finite only */
bool parse_integer(const char *string, int64_t *value);
bool parse_unsigned(const char *string, uint64_t *value);
bool parse_duration(const char *string, int64_t *nanoseconds); /* ns, us, ms, s, m, h or d */

/* Collects the valid names, to word the mend for one that is not. Start as {.wrong = name}. */
typedef struct {
    const char *wrong;
    const char *nearest;
    size_t distance;
    char choices[400], text[440];
} suggestion;

void suggestion_offer(suggestion *self, const char *valid);
/* "did you mean 'trials'?" if one is near, else "choose from a, b, c". */
const char *suggestion_text(suggestion *self);

#endif

/* A stretch of text in someone else's buffer, with no NUL after it. */
#ifndef BENCH_UTIL_SPAN_H
#define BENCH_UTIL_SPAN_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *start, *end;
} span;

/* The arguments for "%.*s" in a message. */
#define SPAN_SHOWN(self) (int)(span_length(self) < 60 ? span_length(self) : 60), (self).start

static inline span span_of(const char *string)
{
    return (span){string, string + strlen(string)};
}

static inline size_t span_length(span self)
{
    return (size_t)(self.end - self.start);
}

static inline bool span_is(span self, const char *word)
{
    return span_length(self) == strlen(word) && memcmp(self.start, word, strlen(word)) == 0;
}

static inline bool span_is_any_case(span self, const char *word)
{
    return span_length(self) == strlen(word) && strncasecmp(self.start, word, strlen(word)) == 0;
}

static inline span span_trim(span self)
{
    while (self.start < self.end && (*self.start == ' ' || *self.start == '\t'))
        self.start++;
    while (self.start < self.end && (self.end[-1] == ' ' || self.end[-1] == '\t'))
        self.end--;
    return self;
}

/* Steps over `prefix` if the text starts with it. */
static inline bool span_take(span *self, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span_length(*self) < length || memcmp(self->start, prefix, length) != 0)
        return false;
    self->start += length;
    return true;
}

static inline bool span_at_digit(span self)
{
    return self.start < self.end && (unsigned)(*self.start - '0') < 10;
}

static inline bool span_at_letter(span self)
{
    return self.start < self.end && (unsigned)((*self.start | ' ') - 'a') < 26;
}

#endif

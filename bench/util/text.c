#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_add_bytes(text *self, const void *bytes, size_t count)
{
    self->bytes = memory_reserve(self->bytes, &self->capacity, self->length + count + 1, 1);
    if (count)
        memcpy(self->bytes + self->length, bytes, count);
    self->length += count;
    self->bytes[self->length] = '\0';
}

void text_add(text *self, const char *string)
{
    text_add_bytes(self, string, strlen(string));
}

__attribute__((format(printf, 1, 0))) static char *print(const char *format, va_list arguments)
{
    char *printed;
    if (vasprintf(&printed, format, arguments) < 0)
        memory_exhausted();
    return printed;
}

void text_printf(text *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *printed = print(format, arguments);
    va_end(arguments);
    text_add(self, printed);
    free(printed);
}

const char *text_string(const text *self)
{
    return self->bytes ? self->bytes : "";
}

char *string_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *printed = print(format, arguments);
    va_end(arguments);
    return printed;
}

bool string_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && string_equal(string + length - suffix_length, suffix);
}

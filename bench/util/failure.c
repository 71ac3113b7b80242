#include "util/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((format(printf, 2, 0))) static void write_line(failure *line, const char *format,
                                                             va_list arguments)
{
    failure raw;
    vsnprintf(raw.message, sizeof raw.message, format, arguments);
    size_t length = 0;
    for (const char *at = raw.message; *at && length + 5 < sizeof line->message; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\n')
            length += (size_t)snprintf(line->message + length, 5, "\\n");
        else if (byte < ' ' || byte == 0x7f)
            length += (size_t)snprintf(line->message + length, 5, "\\x%02x", byte);
        else
            line->message[length++] = *at;
    }
    line->message[length] = '\0';
}

void failure_set(failure *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(why, format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 2, 0))) static void say(const char *prefix, const char *format,
                                                      va_list arguments)
{
    failure line;
    write_line(&line, format, arguments);
    const char *erase_progress = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%sweir: %s%s\n", erase_progress, prefix, line.message);
}

void say_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("warning: ", format, arguments);
    va_end(arguments);
}

void say_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

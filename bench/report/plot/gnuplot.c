#include "report/plot/gnuplot.h"

#include "report/escape.h"
#include "util/process.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void gnuplot_quote(text *script, const char *string)
{
    text_add(script, "\"");
    while (*string) {
        uint32_t character = utf8_next(&string);
        if (character >= 0x80 || isalnum((int)character) || strchr(" .,:()=+-/_%", (int)character))
            text_add(script, utf8_spell(character).bytes);
        else /* an escape that starts with 0 takes four digits */
            text_printf(script, character < 64 ? "\\%04o" : "\\%03o", character);
    }
    text_add(script, "\"");
}

static const char *last_line(text *output)
{
    while (output->length && isspace((unsigned char)output->bytes[output->length - 1]))
        output->bytes[--output->length] = '\0';
    const char *all = text_string(output), *newline = strrchr(all, '\n');
    const char *line = newline ? newline + 1 : all, *cause = strstr(line, ": ");
    return cause && *line == '"' ? cause + 2 : line;
}

bool gnuplot_render(const char *script, const char *format, text *image, failure *why)
{
    /* Named as a file, the script stops at its first error; read as plain input, it would not. */
    char *setting = string_printf("format = '%s'", format);
    const char *arguments[] = {"gnuplot", "-d", "-e", setting, "/dev/stdin", NULL};
    process_output output;
    bool drawn = process_run(arguments, script, &output, why) ||
                 fail(why, "%s; figures need it (Debian: gnuplot-nox)", why->message);
    if (drawn && (output.status || !output.out.length))
        drawn =
            fail(why, "gnuplot failed with status %d: %s", output.status, last_line(&output.err));
    if (drawn) {
        *image = output.out;
        output.out = (text){0};
    }
    process_output_free(&output);
    free(setting);
    return drawn;
}

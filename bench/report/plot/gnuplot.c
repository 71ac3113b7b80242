#include "report/plot/gnuplot.h"

#include "report/escape.h"
#include "util/process.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Printed after each image. No text of a figure has a control character. */
#define PARTING "\001end of image\001\n"

static const struct {
    const char *extension, *ending;
} formats[] = {[IMAGE_PDF] = {"pdf", "%%EOF"},
               [IMAGE_PNG] = {"png", "IEND\xAE\x42\x60\x82"},
               [IMAGE_SVG] = {"svg", "</svg>"}};

const char *image_extension(image_format format)
{
    return formats[format].extension;
}

void gnuplot_quote(text *script, const char *string)
{
    text_add(script, "\"");
    while (*string) {
        uint32_t character = utf8_next(&string);
        if (character >= 0x80 || isalnum((int)character) || strchr(" .,:()=+-/_%", (int)character))
            text_add(script, utf8_spell(character).bytes);
        else /* 5.4 would take a digit after the escape for a part of it, and 6 would not */
            text_printf(script, isdigit((unsigned char)*string) ? "\\%03o\".\"" : "\\%03o",
                        character);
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

/* gnuplot exits with 0 after some faults that cut an image short. */
static void take_image(drawing *job, const char *bytes, size_t count)
{
    const char *ending = formats[job->format].ending;
    size_t end = count;
    while (end && isspace((unsigned char)bytes[end - 1]))
        end--;
    if (end < strlen(ending) || memcmp(bytes + end - strlen(ending), ending, strlen(ending)) != 0) {
        failure_set(&job->why, "gnuplot left the %s unfinished", formats[job->format].extension);
        return;
    }
    /* XML forbids ]]> in text, and gnuplot does not escape it. */
    for (const char *bad; job->format == IMAGE_SVG && (bad = memmem(bytes, count, "]]>", 3));) {
        text_add_bytes(&job->image, bytes, (size_t)(bad - bytes));
        text_add(&job->image, "]]&gt;");
        count -= (size_t)(bad + 3 - bytes);
        bytes = bad + 3;
    }
    text_add_bytes(&job->image, bytes, count);
}

/* Returns how many jobs it settled: all, or up to the first that stopped gnuplot. */
static size_t draw_some(drawing *jobs, size_t count)
{
    text input = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&input,
                    "reset session\nformat = '%s'\n%s\nunset output\nset terminal unknown\n"
                    "set print '-'\nprint \"\\001end of image\\001\"\nset print\n",
                    formats[jobs[i].format].extension, jobs[i].script);
    /* Named as a file, the script stops at its first error; read as plain input, it would not. */
    const char *arguments[] = {"gnuplot", "-d", "/dev/stdin", NULL};
    process_output output;
    failure why;
    bool started = process_run(arguments, input.bytes, &output, &why);
    free(input.bytes);
    size_t done = 0;
    for (; !started && done < count; done++)
        failure_set(&jobs[done].why, "%s; figures need it (Debian: gnuplot-nox)", why.message);
    for (size_t start = 0; done < count; done++) {
        const char *image = output.out.bytes + start;
        const char *end = memmem(image, output.out.length - start, PARTING, strlen(PARTING));
        if (!end) {
            failure_set(&jobs[done++].why, "gnuplot failed with status %d: %s", output.status,
                        last_line(&output.err));
            break;
        }
        take_image(&jobs[done], image, (size_t)(end - image));
        start += (size_t)(end - image) + strlen(PARTING);
    }
    process_output_free(&output);
    return done;
}

void gnuplot_draw(drawing *jobs, size_t count)
{
    for (size_t done = 0; done < count;)
        done += draw_some(jobs + done, count - done);
}

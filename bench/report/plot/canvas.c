#include "report/plot/canvas.h"

#include "report/escape.h"
#include "report/plot/figure.h"
#include "report/plot/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PNG_DOTS_PER_INCH = 300,
    MAX_LINES = 24
};

static double character_width(uint32_t character)
{
    if (character >= 0x80)
        return character >= 0x2E80 ? 1 : character >= 0x2070 && character < 0x2080 ? 0.42 : 0.62;
    static const struct {
        const char *characters;
        double width;
    } classes[] = {{"ijlI'", 0.29},      {" .,:;|/\\", 0.33}, {"frt()[]-!J", 0.39},
                   {"_cszkvxy*?", 0.55}, {"mMW%@", 0.97},     {"w=+<>#&^~", 0.83}};
    for (size_t i = 0; i < LENGTH(classes); i++)
        if (strchr(classes[i].characters, (int)character))
            return classes[i].width;
    return character >= 'A' && character <= 'Z' ? 0.72 : 0.635;
}

double text_width(const char *string, double size)
{
    double widest = 0, line = 0;
    while (*string) {
        uint32_t character = utf8_next(&string);
        line = character == '\n' ? 0 : line + size * character_width(character);
        widest = fmax(widest, line);
    }
    return widest;
}

/* Where the first line ends. It holds one character at least. */
static const char *find_break(const char *string, double size, double width)
{
    const char *at = string, *space = NULL;
    for (double used = 0; *at && *at != '\n';) {
        const char *before = at;
        if (*at == ' ' && at > string && at[-1] != '=' && at[1] != '=')
            space = at;
        used += size * character_width(utf8_next(&at));
        if (used > width + 1e-6 && before > string)
            return space ? space : before;
    }
    return at;
}

name_list text_wrap(arena *memory, const char *string, double size, double width)
{
    name_list lines = {0};
    while (*string && lines.count < MAX_LINES) {
        const char *end = find_break(string, size, width);
        bool cut = lines.count + 1 == MAX_LINES && *end;
        names_add(memory, &lines,
                  arena_printf(memory, "%.*s%s", (int)(end - string), string, cut ? "…" : ""));
        string = end + (*end == ' ' || *end == '\n');
    }
    return lines;
}

static void add_place(canvas *self, const char *word, double x, double y)
{
    text_printf(&self->body, " %s screen x(%.2f), y(%.2f)", word, x, y);
}

void canvas_text(canvas *self, double x, double y, lettering how, const char *string)
{
    static const char *const alignments[] = {"left", "center", "right"};
    if (!*string)
        return;
    text_add(&self->body, "set label ");
    gnuplot_quote(&self->body, string);
    add_place(self, "at", x, y);
    text_printf(&self->body, " %s front font \",%.3g\" textcolor rgb \"#%06x\"",
                alignments[how.align], how.size, how.colour);
    if (how.angle)
        text_printf(&self->body, " rotate by %d", how.angle);
    text_add(&self->body, "\n");
}

void canvas_lines(canvas *self, double x, double y, lettering how, name_list lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        double down = (double)i * LINE_HEIGHT * how.size, angle = how.angle * M_PI / 180;
        canvas_text(self, x + down * sin(angle), y + down * cos(angle), how, lines.items[i]);
    }
}

void canvas_stroke(canvas *self, double x, double y, double to_x, double to_y, const char *style)
{
    text_add(&self->body, "set arrow");
    add_place(self, "from", x, y);
    add_place(self, "to", to_x, to_y);
    text_printf(&self->body, " nohead %s\n", style);
}

void canvas_marker(canvas *self, double x, double y, const char *style)
{
    text_add(&self->body, "set label \"\"");
    add_place(self, "at", x, y);
    text_printf(&self->body, " front point %s\n", style);
}

void canvas_shape(canvas *self, const char *shape, box place, const char *style)
{
    text_printf(&self->body, "set object %s", shape);
    add_place(self, "center", place.left + place.width / 2, place.top + place.height / 2);
    text_printf(&self->body, " size screen %.2f / width, %.2f / height noclip %s\n", place.width,
                place.height, style);
}

const char *canvas_begin_data(canvas *self)
{
    const char *name = arena_printf(self->memory, "$data%zu", ++self->blocks);
    text_printf(&self->data, "%s << END\n", name);
    return name;
}

void canvas_add_row(canvas *self, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isfinite(numbers[i]))
            text_printf(&self->data, "%.9g", numbers[i]);
        else
            text_add(&self->data, "NaN");
        text_add(&self->data, i + 1 < count ? " " : "\n");
    }
}

void canvas_end_data(canvas *self)
{
    text_add(&self->data, "END\n");
}

/* The factors make a line width, a dash and a font size mean points on every terminal. */
static void add_terminals(text *script, const house_style *style, double width, double height)
{
    double dots = PNG_DOTS_PER_INCH / 72.0;
    text_add(script, "if (!exists(\"format\")) format = \"pdf\"\nset encoding utf8\nface = ");
    gnuplot_quote(script, style->font);
    text_printf(script, " . \",%g\"\nwidth = %.1f\nheight = %.1f\n", style->font_size, width,
                height);
    text_printf(script,
                "if (format eq \"pdf\") { set terminal pdfcairo noenhanced font face "
                "size width / 72, height / 72 fontscale 0.75 linewidth 2 dashlength 4 }\n"
                "if (format eq \"png\") { set terminal pngcairo noenhanced font face "
                "size %.0f, %.0f fontscale %.4f linewidth %.4f pointscale %.4f dashlength 4 }\n"
                "if (format eq \"svg\") { set terminal svg noenhanced font face "
                "size width, height background \"white\" dashlength 2 }\n",
                width * dots, height * dots, 0.75 * dots, dots, 0.92 * dots);
}

const char *canvas_finish(canvas *self, double width, double height, const char *styles)
{
    text script = {0};
    text_add(&script, SCRIPT_OPENING
             "# gnuplot -e \"format = 'png'\" FILE.gp > FILE.png, and likewise svg\n");
    add_terminals(&script, self->style, width, height);
    text_printf(&script,
                "x(points) = points / width\ny(points) = 1 - points / height\n\n%s\n"
                "unset key\nunset colorbox\nset border 3 back linewidth 0.6\n"
                "set tics out nomirror scale 0.5, 0.25\n"
                "set grid ytics back linetype 1 linewidth 0.4 linecolor rgb \"#e2e2e2\"\n"
                "set errorbars 0.6 dashtype solid\n%s%s\n"
                "set multiplot\n%sunset multiplot\n",
                text_string(&self->data), styles,
                self->style->commands ? self->style->commands : "", text_string(&self->body));
    canvas_discard(self);
    return arena_keep(self->memory, script.bytes);
}

void canvas_discard(canvas *self)
{
    free(self->data.bytes);
    free(self->body.bytes);
    self->data = self->body = (text){0};
}

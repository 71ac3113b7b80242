/* Lays out a figure from the top: title, legend, panels, bounds, notes. The legend has room of its
 * own, so it hides no data. */
#include "report/plot/chart.h"

#include "report/plot/panels.h"

#include <math.h>
#include <stdlib.h>

#define EDGE 2.0          /* points of white around everything */
#define COLUMN_WIDTH 245. /* 3.4 inches */
#define PAGE_WIDTH 504.   /* 7 inches */
#define SMALL 0.82        /* the size of notes */
#define LEAST_PLOT 3.0    /* its width and height, in font sizes */
#define NOTE_COLOUR 0x333333

typedef struct {
    const chart *figure;
    canvas page;
    double width, size;
    double top; /* of what is still empty */
} layout;

static void add_paragraph(layout *self, const char *string, lettering how)
{
    name_list lines = text_wrap(self->page.memory, string, how.size, self->width - 2 * EDGE);
    double x = how.align == ALIGN_CENTRE ? self->width / 2 : EDGE;
    canvas_lines(&self->page, x, self->top + how.size * LINE_HEIGHT / 2, how, lines);
    self->top += (double)lines.count * how.size * LINE_HEIGHT;
}

static void add_symbol(layout *self, size_t number, double left, double middle, double width)
{
    const pen *style = &self->figure->pens[number];
    const char *name = arena_printf(self->page.memory, "linestyle %zu", number + 1);
    double centre = left + width / 2, half = 0.4 * self->size;
    if (style->shape == SYMBOL_BAR)
        canvas_shape(&self->page, "rectangle", (box){centre, middle - half, width / 2, 2 * half},
                     arena_printf(self->page.memory,
                                  "front linewidth 0.6 fillcolor %s fillstyle solid %g border %s",
                                  name, style->appearance.fill, "linecolor \"black\""));
    else if (style->shape == SYMBOL_RULE)
        canvas_stroke(&self->page, centre, middle - 1.3 * half, centre, middle + 1.3 * half, name);
    else if (style->shape == SYMBOL_CURVE)
        canvas_stroke(&self->page, left, middle, left + width, middle, name);
    if (style->shape <= SYMBOL_POINTS && style->appearance.marker)
        canvas_marker(&self->page, centre, middle, name);
}

typedef struct {
    size_t pens[MAX_PENS], count, columns;
    name_list lines[MAX_PENS];
    double widths[MAX_PENS], width; /* of each column, and of all */
} legend;

static void fit_legend(const layout *self, legend *key, double size, double around)
{
    double room = self->width - 2 * EDGE;
    for (size_t rows = 1; rows <= key->count; rows++) {
        key->columns = (key->count + rows - 1) / rows;
        key->width = -size;
        for (size_t c = 0; c < key->columns; c++) {
            key->widths[c] = 0;
            for (size_t i = c; i < key->count; i += key->columns)
                for (size_t j = 0; j < key->lines[i].count; j++)
                    key->widths[c] =
                        fmax(key->widths[c], text_width(key->lines[i].items[j], size) + around);
            key->width += key->widths[c];
        }
        if (key->width <= room)
            return;
    }
}

static void add_legend(layout *self)
{
    const chart *figure = self->figure;
    double size = 0.9 * self->size, sample = 2.6 * size, around = sample + 1.4 * size;
    legend key = {0};
    /* The series first, in their order, and then what stands beside them. */
    for (int beside = 0; beside < 2; beside++)
        for (size_t i = 0; i < figure->pen_count; i++)
            if (*figure->pens[i].label && figure->pens[i].is_series != beside) {
                key.lines[key.count] = text_wrap(figure->memory, figure->pens[i].label, size,
                                                 self->width - 2 * EDGE - around);
                key.pens[key.count++] = i;
            }
    fit_legend(self, &key, size, around);
    for (size_t first = 0; first < key.count; first += key.columns) {
        double left = (self->width - key.width) / 2, middle = self->top + size * LINE_HEIGHT / 2;
        size_t lines = 1;
        for (size_t i = first; i < first + key.columns && i < key.count; i++) {
            add_symbol(self, key.pens[i], left, middle, sample);
            canvas_lines(&self->page, left + sample + 0.4 * size, middle, (lettering){.size = size},
                         key.lines[i]);
            left += key.widths[i - first];
            lines = key.lines[i].count > lines ? key.lines[i].count : lines;
        }
        self->top += (double)lines * size * LINE_HEIGHT + 0.1 * size;
    }
}

static const char *bounds_text(const sheet *bounds, size_t line, size_t index)
{
    return line ? *sheet_cell(bounds, line - 1, index) : bounds->columns[index].name;
}

/* Its type shrinks if the figure is too narrow for it. */
static void add_bounds(layout *self)
{
    const sheet *bounds = &self->figure->bounds;
    if (!bounds->rows)
        return;
    double *widths = arena_new(self->page.memory, bounds->column_count, sizeof *widths),
           total = -0.8;
    for (size_t i = 0; i < bounds->column_count; i++) {
        for (size_t line = 0; line <= bounds->rows; line++)
            widths[i] = fmax(widths[i], text_width(bounds_text(bounds, line, i), 1));
        total += widths[i] + 0.8;
    }
    double size = fmin(SMALL * self->size, (self->width - 2 * EDGE) / total);
    self->top += 0.3 * size;
    for (size_t line = 0; line <= bounds->rows; line++) {
        double left = EDGE;
        for (size_t i = 0; i < bounds->column_count; i++) {
            bool right = bounds->columns[i].numeric;
            canvas_text(&self->page, left + (right ? size * widths[i] : 0),
                        self->top + size * LINE_HEIGHT / 2,
                        (lettering){size, right ? ALIGN_RIGHT : ALIGN_LEFT, .colour = NOTE_COLOUR},
                        bounds_text(bounds, line, i));
            left += size * (widths[i] + 0.8);
        }
        self->top += size * LINE_HEIGHT + (line == 0 || line == bounds->rows ? 1 : 0);
        if (line == 0 || line == bounds->rows)
            canvas_stroke(&self->page, EDGE, self->top, EDGE + size * total, self->top,
                          "linewidth 0.3 linecolor \"gray50\"");
        self->top += line == 0 ? 1 : line == bounds->rows ? 2 : 0;
    }
}

static const char *define_styles(const chart *figure)
{
    text styles = {0};
    /* Viridis, or greys; both grow lighter as the value grows. */
    text_add(&styles, figure->wanted->style.greyscale
                          ? "set palette defined (0 \"#202020\", 1 \"#f4f4f4\")\n"
                          : "set palette defined (0 \"#440154\", 1 \"#3b528b\", 2 \"#21918c\", "
                            "3 \"#5ec962\", 4 \"#fde725\")\n");
    text_add(&styles, "set xtics offset 0, (format eq \"svg\" ? 0.55 : 0.35)\n"
                      "set ytics offset 0.55, 0\n");
    for (size_t i = 0; i < figure->pen_count; i++) {
        const pen *style = &figure->pens[i];
        bool is_bar = style->shape == SYMBOL_BAR;
        text_printf(&styles,
                    "set style line %zu linecolor rgb \"#%06x\" linewidth %g dashtype %s "
                    "pointtype %d pointsize %g\n",
                    i + 1, style->appearance.colour, is_bar ? 0.5 : style->width,
                    is_bar ? "solid" : style->appearance.dash, style->appearance.marker,
                    style->marker_size * figure->wanted->style.font_size / 8);
    }
    return arena_keep(figure->memory, styles.bytes);
}

/* Places all but the panels, and finds the room for those. */
static panel_grid lay_out(layout *self, double plot_height)
{
    const chart *figure = self->figure;
    bool bare = figure->wanted->style.bare;
    canvas_discard(&self->page);
    self->top = EDGE;
    if (figure->wanted->title && !bare) {
        add_paragraph(self, figure->wanted->title,
                      (lettering){1.1 * self->size, .align = ALIGN_CENTRE});
        self->top += 0.25 * self->size;
    }
    add_legend(self);
    panel_grid grid =
        panels_arrange(figure, (box){EDGE, self->top, self->width - 2 * EDGE, 0}, plot_height);
    self->top += grid.area.height + 0.2 * self->size;
    if (!bare)
        add_bounds(self);
    for (size_t i = 0; !bare && i < figure->notes.count; i++)
        add_paragraph(self, figure->notes.items[i],
                      (lettering){SMALL * self->size, .colour = NOTE_COLOUR});
    self->top += EDGE;
    return grid;
}

bool page_compose(const chart *self, figure_script *made, failure *why)
{
    const house_style *style = &self->wanted->style;
    bool wide = (self->panel_count > 1 && style->columns != 1) || self->least_width > COLUMN_WIDTH;
    /* A PDF has whole points, and must not be wider than the column that it is for. */
    layout work = {.figure = self,
                   .page = {.memory = self->memory, .style = style},
                   .width = style->width > 0 ? floor(style->width + 1e-6)
                            : wide           ? PAGE_WIDTH
                                             : COLUMN_WIDTH,
                   .size = style->font_size};
    panel_grid grid = lay_out(&work, 0);
    double height = style->height > 0 ? round(style->height) : ceil(work.top);
    double least = LEAST_PLOT * work.size;
    /* The height of a plot decides how its labels wrap, and so the room that is left. */
    for (int round = 0; style->height > 0 && round < 3; round++)
        grid =
            lay_out(&work, fmax(grid.plot_height + (height - work.top) / (double)grid.rows, least));
    bool too_low = work.top > height + 1, too_narrow = style->columns && grid.plot_width < least;
    if (too_low || too_narrow) {
        canvas_discard(&work.page);
        return too_low ? spec_fail(why, self->wanted, "it needs a height of %.1fin%s",
                                   ceil(work.top / 7.2) / 10,
                                   style->bare ? "" : ", or less if it is bare")
                       : spec_fail(
                             why, self->wanted,
                             "%zu panels do not fit in a row; give it fewer columns or more width",
                             grid.columns);
    }
    panels_paint(self, &grid, &work.page);
    made->width = work.width;
    made->script = canvas_finish(&work.page, work.width, height, define_styles(self));
    return true;
}

/* A grid of cells, coloured by their value. */
#include "report/plot/chart.h"

#include "report/tables/digits.h"

#include <math.h>

typedef struct {
    double *columns, *rows; /* the place of each level */
    scale colours;
} heat;

static bool is_framed(const chart *self, const view_point *point)
{
    double high = isnan(point->high) ? point->value : point->high;
    return self->wanted->reference_count &&
           high < chart_reference(self, &self->wanted->references[0], point) - 1e-12;
}

/* Configs of release 1.0 may have these, so they cannot be refused. */
static void warn_of_idle_keys(const chart *self)
{
    const spec *wanted = self->wanted;
    if (wanted->horizontal.log || wanted->vertical.log)
        spec_warn(self->topic, wanted, "a heat map ignores logx and logy; its cells have one size");
    if (wanted->reference_count > 1)
        spec_warn(self->topic, wanted, "a heat map ignores every reference but the first, %s",
                  wanted->references[0].written);
}

static bool plan(chart *self, failure *why)
{
    (void)why;
    warn_of_idle_keys(self);
    const spec *wanted = self->wanted;
    double size = self->wanted->style.font_size;
    heat *grid = arena_new(self->memory, 1, sizeof *grid);
    scale x = chart_categories(self, wanted->x, wanted->horizontal.label, &grid->columns);
    scale y = chart_categories(self, wanted->y, wanted->vertical.label, &grid->rows);
    scale_finish(&x, &wanted->horizontal, false);
    scale_finish(&y, &wanted->vertical, false);
    grid->colours = scale_create(chart_value_label(self, wanted->values.items[0]), false);
    for (size_t i = 0; i < self->points.count; i++)
        scale_include(&grid->colours, chart_factor(self) * self->points.points[i].value);
    if (!(grid->colours.high - grid->colours.low > 1e-6 * fabs(grid->colours.high)))
        scale_finish(&grid->colours, &(axis_spec){.low = NAN}, false);

    for (size_t i = 0; i < self->panel_count; i++) {
        panel *one = &self->panels[i];
        one->x = x;
        one->y = y;
        one->content = grid;
        one->height = size * fmin(fmax(2.5 * (double)y.categories.count, 10), 28);
    }
    self->aside =
        3.4 * size + scale_label_width(scale_ticks(self->memory, &grid->colours, 5), 0.9 * size);
    if (wanted->reference_count)
        names_add(self->memory, &self->notes,
                  arena_printf(self->memory, "Framed: significantly below %s",
                               wanted->references[0].written));
    return true;
}

static void paint_colour_bar(const heat *grid, box place, canvas *page)
{
    double size = page->style->font_size;
    text_printf(
        &page->body,
        "set colorbox vertical noborder user origin screen x(%.2f), y(%.2f) "
        "size screen %.2f / width, %.2f / height\nset cbtics offset -0.6, 0 font \",%.3g\"\n",
        place.left + size / 2, place.top + place.height, 0.8 * size, place.height, 0.9 * size);
    canvas_text(
        page, place.left + place.width - 0.7 * size, place.top + place.height / 2,
        (lettering){fmin(size, size * 1.3 * place.height / text_width(grid->colours.label, size)),
                    ALIGN_CENTRE, .angle = 90},
        grid->colours.label);
}

/* All cells get the decimals that give the largest so many digits. */
static number_text spell_cell(const scale *colours, double value, int digits)
{
    double largest = fmax(fabs(colours->low), fabs(colours->high));
    if (largest < 1e-3 || largest >= 1e6)
        return digits_rounded(value, digits);
    number_text spelled;
    int decimals = digits - (int)ceil(log10(largest) - 1e-9);
    snprintf(spelled.text, sizeof spelled.text, "%.*f", decimals > 0 ? decimals : 0, value);
    return spelled;
}

static void paint_cell(const chart *self, const heat *grid, const view_point *point, box cell,
                       canvas *page)
{
    double value = chart_factor(self) * point->value;
    bool dark = value < grid->colours.low + 0.55 * (grid->colours.high - grid->colours.low);
    lettering how = {0.8 * page->style->font_size, ALIGN_CENTRE, .colour = dark ? 0xFFFFFF : 0};
    number_text digits = spell_cell(&grid->colours, value, 3);
    if (text_width(spell_cell(&grid->colours, grid->colours.high, 3).text, how.size) >
        cell.width - 4)
        digits = spell_cell(&grid->colours, value, 2);
    if (text_width(digits.text, how.size) <= cell.width - 2 && cell.height > 1.2 * how.size)
        canvas_text(page, cell.left + cell.width / 2, cell.top + cell.height / 2, how, digits.text);
    double inset = fmin(1.5, fmin(cell.width, cell.height) / 6);
    if (is_framed(self, point))
        canvas_shape(page, "rectangle",
                     (box){cell.left + inset, cell.top + inset, cell.width - 2 * inset,
                           cell.height - 2 * inset},
                     arena_printf(self->memory,
                                  "front linewidth 0.8  fillstyle empty border rgb \"#%06x\"",
                                  page->style->greyscale ? how.colour : 0xE8352Au));
}

static void paint(const chart *self, const panel *one, box place, const box *aside, canvas *page)
{
    const heat *grid = one->content;
    size_t x = view_dimension(&self->points, self->wanted->x);
    size_t y = view_dimension(&self->points, self->wanted->y);
    double width = place.width / (double)one->x.categories.count;
    double height = place.height / (double)one->y.categories.count;
    const char *data = canvas_begin_data(page);
    size_t cells = 0;
    for (const view_point *point = one->points; point < one->points + one->count; point++) {
        double across = grid->columns[point->at[x]], up = grid->rows[point->at[y]];
        if (!isfinite(point->value))
            continue;
        cells++;
        canvas_add_row(page, (double[]){across, up, chart_factor(self) * point->value}, 3);
        paint_cell(self, grid, point,
                   (box){place.left + across * width, place.top + place.height - (up + 1) * height,
                         width, height},
                   page);
    }
    canvas_end_data(page);

    scale_write(&grid->colours, scale_ticks(self->memory, &grid->colours, 5), "cb", &page->body);
    text_add(&page->body, "unset colorbox\nunset grid\nunset border\n");
    if (aside)
        paint_colour_bar(grid, *aside, page);
    text_add(&page->body, "plot NaN linetype -1");
    if (cells)
        text_printf(
            &page->body,
            ", %s using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid border linewidth 0.3 "
            "linecolor palette",
            data);
    text_add(&page->body, "\n");
}

const painter heatmap_painter = {plan, paint};

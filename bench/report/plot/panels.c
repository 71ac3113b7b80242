#include "report/plot/panels.h"

#include <math.h>

/* In font sizes. */
#define LEAST_PANEL_WIDTH 19.0
#define SQUEEZED_PANEL_WIDTH 15.0
#define TICK_SIZE 0.9
#define MAX_CATEGORY_WIDTH 11.0
#define MAX_ROW_WIDTH 7.5
#define SLANT 40

static double font_size(const chart *figure)
{
    return figure->wanted->style.font_size;
}

static tick_list y_ticks(const chart *figure, const panel_grid *grid, const panel *one)
{
    return scale_ticks(figure->memory, &one->y, grid->plot_height / (2 * font_size(figure)));
}

static tick_list x_ticks(const chart *figure, const panel_grid *grid, const panel *one)
{
    double size = TICK_SIZE * font_size(figure);
    double widest = scale_label_width(scale_ticks(figure->memory, &one->x, 7), size);
    return scale_ticks(figure->memory, &one->x,
                       grid->plot_width / fmax(widest + 1.3 * size, 3.2 * size));
}

/* The width and height of the largest category, when they are wrapped at `width`. */
static box largest_category(const chart *figure, const scale *axis, double width)
{
    double size = TICK_SIZE * font_size(figure);
    box largest = {0};
    for (size_t i = 0; i < axis->categories.count; i++) {
        name_list lines = text_wrap(figure->memory, axis->categories.items[i], size, width);
        for (size_t j = 0; j < lines.count; j++)
            largest.width = fmax(largest.width, text_width(lines.items[j], size));
        largest.height = fmax(largest.height, (double)lines.count * size * LINE_HEIGHT);
    }
    return largest;
}

static bool words_fit(const chart *figure, const scale *axis, double width)
{
    for (size_t i = 0; i < axis->categories.count; i++) {
        name_list words = names_split(figure->memory, axis->categories.items[i], " \n");
        for (size_t j = 0; j < words.count; j++)
            if (text_width(words.items[j], TICK_SIZE * font_size(figure)) > width)
                return false;
    }
    return true;
}

static double category_room(const chart *figure, const panel_grid *grid, const scale *axis)
{
    return grid->slanted ? MAX_CATEGORY_WIDTH * font_size(figure)
                         : grid->plot_width / (double)axis->categories.count - 2;
}

static double row_room(const chart *figure, const scale *axis)
{
    double narrow = MAX_ROW_WIDTH * font_size(figure);
    bool fits = axis->categories.count <= 10 && words_fit(figure, axis, narrow) &&
                largest_category(figure, axis, narrow).height < 2.5 * font_size(figure);
    return fits ? narrow : MAX_CATEGORY_WIDTH * font_size(figure);
}

static name_list y_label_lines(const chart *figure, const panel_grid *grid, const panel *one)
{
    return text_wrap(figure->memory, one->y.label, font_size(figure),
                     grid->plot_height + 2 * font_size(figure));
}

static name_list across_lines(const chart *figure, const panel_grid *grid, const char *string)
{
    return text_wrap(figure->memory, string, font_size(figure),
                     grid->plot_width + font_size(figure));
}

/* To the left of a plot that is not the first of its row. */
static double inner_gap(const chart *figure, const panel_grid *grid)
{
    return grid->own_ticks ? grid->left : 0.7 * font_size(figure);
}

static void measure_width(const chart *figure, panel_grid *grid)
{
    double size = font_size(figure), columns = (double)grid->columns;
    grid->left = grid->label_width = 0;
    for (const panel *one = figure->panels;
         !figure->axisless && one < figure->panels + figure->panel_count; one++) {
        double ticks = fmax(scale_label_width(y_ticks(figure, grid, one), TICK_SIZE * size),
                            largest_category(figure, &one->y, row_room(figure, &one->y)).width);
        grid->left = fmax(grid->left, ticks + 0.9 * size);
        grid->label_width = fmax(grid->label_width, (double)y_label_lines(figure, grid, one).count *
                                                        LINE_HEIGHT * size);
    }
    grid->right = figure->aside > 0 || figure->axisless ? 0.3 * size : size;
    double labels = grid->label_width * (grid->own_labels ? columns : 1);
    double ticks = grid->left + (columns - 1) * inner_gap(figure, grid);
    grid->plot_width =
        fmax((grid->area.width - labels - ticks - figure->aside) / columns - grid->right, 2 * size);
    double own_height = 0;
    for (size_t i = 0; i < figure->panel_count; i++)
        own_height = fmax(own_height, figure->panels[i].height);
    grid->plot_height = grid->given_height > 0 ? grid->given_height
                        : own_height > 0       ? own_height
                                               : fmin(fmax(0.66 * grid->plot_width, 11 * size),
                                                      12 * size + 0.14 * grid->plot_width);
}

static void measure_height(const chart *figure, panel_grid *grid)
{
    double size = font_size(figure), line = size * LINE_HEIGHT;
    const scale *x = &figure->panels[0].x;
    grid->below = figure->axisless ? 0.3 * size : 1.6 * size;
    if (x->categories.count) {
        grid->slanted = !words_fit(figure, x, category_room(figure, grid, x));
        box largest = largest_category(figure, x, category_room(figure, grid, x));
        grid->below = grid->slanted ? largest.width * sin(SLANT * M_PI / 180) + largest.height
                                    : 0.5 * size + largest.height;
    }
    grid->label_height = (double)across_lines(figure, grid, x->label).count * line;
    for (size_t i = 0; i < figure->panel_count; i++)
        grid->above = fmax(
            grid->above,
            0.8 * size + (double)across_lines(figure, grid, figure->panels[i].title).count * line);
    grid->area.height =
        (double)grid->rows * (grid->above + grid->plot_height + grid->below) + grid->label_height;
}

panel_grid panels_arrange(const chart *figure, box area, double plot_height)
{
    double least = fmax(figure->least_width, LEAST_PANEL_WIDTH * font_size(figure));
    size_t most = (size_t)fmax((area.width - figure->aside / 2) / least, 1);
    size_t rows = (figure->panel_count + most - 1) / most;
    panel_grid grid = {.area = area,
                       .columns = (figure->panel_count + rows - 1) / rows,
                       .given_height = plot_height,
                       .plot_height = 15 * font_size(figure)};
    double squeezed = fmax(figure->least_width, SQUEEZED_PANEL_WIDTH * font_size(figure));
    if (figure->columns && (double)figure->columns * squeezed <= area.width - figure->aside)
        grid.columns = figure->columns;
    size_t asked = (size_t)figure->wanted->style.columns;
    if (asked)
        grid.columns = asked < figure->panel_count ? asked : figure->panel_count;
    grid.rows = (figure->panel_count + grid.columns - 1) / grid.columns;
    grid.own_ticks = !figure->shares_y;
    for (size_t i = 1; i < figure->panel_count; i++)
        grid.own_labels |= !string_equal(figure->panels[i].y.label, figure->panels[0].y.label);
    /* The ticks depend on the size, and the size on the ticks. */
    for (int round = 0; round < 3; round++)
        measure_width(figure, &grid);
    measure_height(figure, &grid);
    return grid;
}

static void paint_x_categories(const chart *figure, const panel_grid *grid, const scale *axis,
                               box plot, canvas *page)
{
    double size = TICK_SIZE * font_size(figure), step = plot.width / (double)axis->categories.count;
    lettering how = {size, grid->slanted ? ALIGN_RIGHT : ALIGN_CENTRE,
                     .angle = grid->slanted ? SLANT : 0};
    size_t stride = grid->slanted ? (size_t)ceil(1.5 * size / step) : 1;
    for (size_t i = 0; i < axis->categories.count; i += stride)
        canvas_lines(page, plot.left + ((double)i + 0.5) * step,
                     plot.top + plot.height + (grid->slanted ? 0.6 : 0.9) * size, how,
                     text_wrap(figure->memory, axis->categories.items[i], size,
                               category_room(figure, grid, axis)));
}

static void paint_y_categories(const chart *figure, const scale *axis, box plot, canvas *page)
{
    double size = TICK_SIZE * font_size(figure),
           step = plot.height / (double)axis->categories.count;
    for (size_t i = 0; i < axis->categories.count; i += (size_t)ceil(1.1 * size / step)) {
        name_list lines =
            text_wrap(figure->memory, axis->categories.items[i], size, row_room(figure, axis));
        double middle = plot.top + plot.height - ((double)i + 0.5) * step;
        canvas_lines(page, plot.left - 0.5 * size,
                     middle - ((double)lines.count - 1) * size * LINE_HEIGHT / 2,
                     (lettering){size, .align = ALIGN_RIGHT}, lines);
    }
}

static void paint_labels(const chart *figure, const panel_grid *grid, size_t index, box plot,
                         canvas *page)
{
    const panel *one = &figure->panels[index];
    double size = font_size(figure), line = size * LINE_HEIGHT, centre = plot.left + plot.width / 2;
    lettering centred = {size, .align = ALIGN_CENTRE};
    name_list title = across_lines(figure, grid, one->title);
    canvas_lines(page, centre, plot.top - 0.2 * size - ((double)title.count - 0.5) * line, centred,
                 title);
    if (index + grid->columns >= figure->panel_count)
        canvas_lines(page, centre, plot.top + plot.height + grid->below + line / 2, centred,
                     across_lines(figure, grid, one->x.label));
    if (grid->own_labels || index % grid->columns == 0)
        canvas_lines(page, plot.left - grid->left - grid->label_width + line / 2,
                     plot.top + plot.height / 2, (lettering){size, ALIGN_CENTRE, .angle = 90},
                     y_label_lines(figure, grid, one));
    if (one->x.categories.count)
        paint_x_categories(figure, grid, &one->x, plot, page);
    if (one->y.categories.count)
        paint_y_categories(figure, &one->y, plot, page);
}

void panels_paint(const chart *figure, const panel_grid *grid, canvas *page)
{
    double across = inner_gap(figure, grid) + grid->plot_width + grid->right +
                    (grid->own_labels ? grid->label_width : 0);
    double down = grid->above + grid->plot_height + grid->below;
    text_printf(&page->body, "set tics font \",%.3g\"\n", TICK_SIZE * font_size(figure));
    for (size_t i = 0; i < figure->panel_count; i++) {
        const panel *one = &figure->panels[i];
        size_t row = i / grid->columns, index = i % grid->columns;
        box plot = {grid->area.left + grid->label_width + grid->left + (double)index * across,
                    grid->area.top + grid->above + (double)row * down, grid->plot_width,
                    grid->plot_height};
        box aside = {plot.left + plot.width + grid->right, plot.top, figure->aside, plot.height};
        paint_labels(figure, grid, i, plot, page);
        text_printf(&page->body,
                    "set lmargin at screen x(%.2f)\nset rmargin at screen x(%.2f)\n"
                    "set tmargin at screen y(%.2f)\nset bmargin at screen y(%.2f)\n",
                    plot.left, plot.left + plot.width, plot.top, plot.top + plot.height);
        scale_write(&one->x, figure->axisless ? (tick_list){0} : x_ticks(figure, grid, one), "x",
                    &page->body);
        tick_list ticks = figure->axisless ? (tick_list){0} : y_ticks(figure, grid, one);
        for (size_t t = 0; index && !grid->own_ticks && t < ticks.count; t++)
            ticks.items[t].label = ticks.items[t].label ? "" : NULL;
        scale_write(&one->y, ticks, "y", &page->body);
        figure->artist->paint(figure, one, plot, i + 1 == grid->columns ? &aside : NULL, page);
        text_add(&page->body, "unset label\nunset arrow\nunset object\n\n");
    }
}

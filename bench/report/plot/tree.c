/* Trees from left to right: a box for each node, and its value on the edge that leads to it. */
#include "report/plot/chart.h"

#include "report/tables/digits.h"

#include <math.h>

enum {
    MAX_NODES = 120
};

/* Sizes are in font sizes. */
#define BOX_WIDTH 11.0
#define EDGE_LENGTH 5.6
#define PADDING 0.45

typedef struct {
    const char *name;
    name_list lines;
    double value;
    size_t parent; /* SIZE_MAX for a root */
    size_t depth;
    double middle; /* down from the top */
} node;

typedef struct {
    node nodes[2 * MAX_NODES];
    size_t count, placed;
    double widths[2 * MAX_NODES]; /* at each depth */
    double width, height;
} forest;

static size_t find_node(forest *self, const char *name)
{
    for (size_t i = 0; i < self->count; i++)
        if (string_equal(self->nodes[i].name, name))
            return i;
    self->nodes[self->count] = (node){.name = name, .value = NAN, .parent = SIZE_MAX};
    return self->count++;
}

static const char *word_at(const view *points, const view_point *point, const char *name)
{
    size_t index = view_dimension(points, name);
    return index == SIZE_MAX ? "" : view_level_text(points, index, point->at[index]);
}

static double box_height(const node *one)
{
    return (double)one->lines.count * LINE_HEIGHT + PADDING;
}

static double box_width(const node *one)
{
    double width = 0;
    for (size_t i = 0; i < one->lines.count; i++)
        width = fmax(width, text_width(one->lines.items[i], 1));
    return width + 2 * PADDING;
}

/* Leaves go one below another, and a parent midway between its children. */
static void place_node(forest *self, size_t index, size_t depth, double tallest)
{
    node *one = &self->nodes[index];
    double first = NAN, last = NAN;
    one->depth = depth;
    self->placed++;
    self->widths[depth] = fmax(self->widths[depth], box_width(one));
    tallest = fmax(tallest, box_height(one));
    for (size_t child = 0; child < self->count; child++)
        if (self->nodes[child].parent == index) {
            place_node(self, child, depth + 1, tallest);
            last = self->nodes[child].middle;
            first = fmin(first, last);
        }
    one->middle = isnan(first) ? self->height + (tallest + 0.6) / 2 : (first + last) / 2;
    self->height += isnan(first) ? tallest + 0.6 : 0;
}

static bool grow_forest(const chart *self, const panel *one, forest *trees, failure *why)
{
    if (one->count > MAX_NODES)
        return spec_fail(why, self->wanted, "it has %zu nodes, and the limit is %d", one->count,
                         MAX_NODES);
    for (const view_point *point = one->points; point < one->points + one->count; point++) {
        const char *parent = word_at(&self->points, point, "parent");
        node *added = &trees->nodes[find_node(trees, word_at(&self->points, point, "node"))];
        added->parent = *parent ? find_node(trees, parent) : SIZE_MAX;
        added->value = chart_factor(self) * point->value;
        added->lines =
            text_wrap(self->memory, word_at(&self->points, point, "label"), 1, BOX_WIDTH);
    }
    for (node *each = trees->nodes; each < trees->nodes + trees->count; each++)
        if (!each->lines.count)
            each->lines = text_wrap(self->memory, each->name, 1, BOX_WIDTH);
    for (size_t i = 0; i < trees->count; i++)
        if (trees->nodes[i].parent == SIZE_MAX)
            place_node(trees, i, 0, 0);
    for (size_t depth = 0; depth < trees->count && trees->widths[depth] > 0; depth++)
        trees->width += trees->widths[depth] + (depth ? EDGE_LENGTH : 0);
    return trees->placed == trees->count ||
           spec_fail(why, self->wanted, "its parents form a cycle");
}

static bool plan(chart *self, failure *why)
{
    double size = 0.9 * self->wanted->style.font_size;
    self->axisless = true;
    for (panel *one = self->panels; one < self->panels + self->panel_count; one++) {
        forest *trees = one->content = arena_new(self->memory, 1, sizeof *trees);
        if (!grow_forest(self, one, trees, why))
            return false;
        one->x = one->y = (scale){.label = "", .high = 1};
        one->height = size * trees->height;
        self->least_width = fmax(self->least_width, 0.9 * size * trees->width);
    }
    names_add(self->memory, &self->notes,
              arena_printf(self->memory, "Ovals: %s",
                           chart_value_label(self, self->wanted->values.items[0])));
    return true;
}

static void paint_edge(canvas *page, box from, box to, double fork, double value, double size)
{
    const char *line = "back linewidth 0.6 linecolor \"black\"";
    double start = from.top + from.height / 2, end = to.top + to.height / 2;
    box oval = {to.left - 4.3 * size, end - 0.75 * size, 3.4 * size, 1.5 * size};
    canvas_stroke(page, from.left + from.width, start, fork, start, line);
    canvas_stroke(page, fork, start, fork, end, line);
    canvas_stroke(page, fork, end, to.left, end, line);
    if (isnan(value))
        return;
    canvas_shape(
        page, "ellipse", oval,
        page->style->greyscale
            ? "front linewidth 0.6 fillcolor rgb \"#dddddd\" fillstyle solid border rgb \"black\""
            : "front linewidth 0.6 fillcolor rgb \"#fbe3c4\" fillstyle solid border rgb "
              "\"#d55e00\"");
    canvas_text(page, oval.left + oval.width / 2, end,
                (lettering){0.9 * size, .align = ALIGN_CENTRE}, digits_rounded(value, 2).text);
}

static box node_box(const forest *trees, const node *one, box place, double size)
{
    double left = place.left + (place.width - size * trees->width) / 2;
    for (size_t depth = 0; depth < one->depth; depth++)
        left += size * (trees->widths[depth] + EDGE_LENGTH);
    double middle = place.top + one->middle * place.height / trees->height;
    return (box){left, middle - size * box_height(one) / 2, size * trees->widths[one->depth],
                 size * box_height(one)};
}

static void paint(const chart *self, const panel *one, box place, const box *aside, canvas *page)
{
    (void)self, (void)aside;
    const forest *trees = one->content;
    double size = fmin(0.9 * page->style->font_size, place.width / trees->width);
    for (const node *each = trees->nodes; each < trees->nodes + trees->count; each++) {
        box frame = node_box(trees, each, place, size);
        canvas_shape(
            page, "rectangle", frame,
            "front linewidth 0.6 fillcolor rgb \"#f4f4f4\" fillstyle solid border rgb \"black\"");
        canvas_lines(page, frame.left + frame.width / 2,
                     frame.top + size * (PADDING + LINE_HEIGHT) / 2,
                     (lettering){size, .align = ALIGN_CENTRE}, each->lines);
        if (each->parent != SIZE_MAX)
            paint_edge(page, node_box(trees, &trees->nodes[each->parent], place, size), frame,
                       frame.left - size * (EDGE_LENGTH - 0.7), each->value, size);
    }
    text_add(&page->body, "unset border\nunset grid\nplot NaN linetype -1\n");
}

const painter tree_painter = {plan, paint};

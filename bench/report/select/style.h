/* The config's `style`, and the keys of it that one figure or table may set for itself. */
#ifndef BENCH_REPORT_SELECT_STYLE_H
#define BENCH_REPORT_SELECT_STYLE_H

#include "config/bind.h"
#include "report/select/names.h"

/* Sizes are in points. A 0 leaves the choice to the layout. */
typedef struct {
    double width, height;
    int64_t columns;
    bool bare;
    const char *font;
    double font_size;
    bool greyscale;
    const config_node *names, *order, *colours; /* a map by dimension, or for any; may be NULL */
    const char *commands;                       /* gnuplot, to run after the house style; or NULL */
} house_style;

#define USUAL_FONT "DejaVu Sans"

bool style_read(arena *memory, const config_node *node, house_style *self, failure *why);

/* The style with the keys of a figure's or table's `node` over it. For a table, `columns` means
 * something else. */
bool style_amend(arena *memory, const config_node *node, bool is_table, house_style *self,
                 failure *why);

extern const char *const naming_keys[]; /* names, order and colours, and then NULL */

/* The dimensions that those keys of this node speak of. */
name_list style_dimensions(arena *memory, const config_node *node);

/* What a value is to be called; NULL if the style does not say. */
const char *style_name(const house_style *self, const char *dimension_name, const char *value);

/* Where the value stands in `order`; SIZE_MAX if it is not there. */
size_t style_rank(const house_style *self, const char *dimension_name, const char *value);

/* False if the style gives the value none. */
bool style_colour(const house_style *self, const char *dimension_name, const char *value,
                  uint32_t *colour);

/* Rows for the descriptors of `style`, figures and tables. KEY is the includer's own macro. */
#define NAMING_KEYS(KEY)                                                                           \
    KEY(names, "{VALUE: NAME} or {DIMENSION: {VALUE: NAME}}: what to call values"),                \
        KEY(order, "[VALUE, ...] or {DIMENSION: [VALUE, ...]}: these come first")
#define COLOURS_KEY(KEY) KEY(colours, "as names, with a colour such as '#0072b2' or blue")

#endif

#include "report/select/style.h"

#include "report/select/filter.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    house_style plain;
    const config_node *unread; /* where the keys go that style_amend reads */
} style_options;

#define KEY(key, member, kind, text, ...)                                                          \
    {                                                                                              \
        .name = #key, .type = WEIR_PARAM_##kind, .offset = offsetof(style_options, member),        \
        .help = (text), __VA_ARGS__                                                                \
    }
#define LATER_KEY(key, text) KEY(key, unread, NODE, text, )

static const weir_param params[] = {
    LATER_KEY(width, "of a figure, in in, cm or mm; by default 3.4in for one panel and 7in for "
                     "more. LaTeX tables are split to fit it"),
    LATER_KEY(height, "of a whole figure, likewise"),
    LATER_KEY(columns, "panels in a row"),
    KEY(bare, plain.bare, BOOL, "put titles and notes in caption files, and not in the picture", ),
    KEY(font, plain.font, TEXT, "the name of a font", ),
    KEY(font_size, plain.font_size, REAL, "in points", .min = 4, .max = 24),
    KEY(greyscale, plain.greyscale, BOOL, "tell series apart by shade, dash and marker alone", ),
    NAMING_KEYS(LATER_KEY),
    COLOURS_KEY(LATER_KEY),
    {0},
};

const weir_descriptor style_descriptor = {
    .name = "style",
    .help = "the look of all figures and tables",
    .params = params,
    .options_size = sizeof(style_options),
    .defaults = &(const style_options){.plain = {.font = USUAL_FONT, .font_size = 8}}};

static bool read_length(arena *memory, const config_node *node, int least_inches, double *points,
                        failure *why)
{
    static const struct {
        const char *name;
        double points;
    } units[] = {{"in", 72}, {"cm", 72 / 2.54}, {"mm", 72 / 25.4}};
    if (!node)
        return true;
    *points = 0;
    for (size_t i = 0; i < LENGTH(units); i++) {
        int digits = (int)strlen(node->text) - 2;
        if (string_ends_with(node->text, units[i].name) &&
            parse_real(arena_printf(memory, "%.*s", digits, node->text), points))
            *points *= units[i].points;
    }
    return (*points >= least_inches * 72 && *points <= 20 * 72) ||
           config_fail(why, node, "%s is '%s'; it must be from %din to 20in, as in 8.5cm",
                       node->key, node->text, least_inches);
}

static bool parse_colour(const char *written, uint32_t *colour)
{
    /* Okabe and Ito's, which colour-blind readers can tell apart. */
    static const struct {
        const char *name;
        uint32_t colour;
    } named[] = {{"black", 0},         {"grey", 0x808080},   {"gray", 0x808080},
                 {"blue", 0x0072B2},   {"red", 0xD55E00},    {"green", 0x009E73},
                 {"purple", 0xCC79A7}, {"orange", 0xE69F00}, {"yellow", 0xF0E442}};
    for (size_t i = 0; i < LENGTH(named); i++)
        if (string_equal(written, named[i].name)) {
            *colour = named[i].colour;
            return true;
        }
    if (*written != '#' || strlen(written) != 7 ||
        strspn(written + 1, "0123456789abcdefABCDEF") < 6)
        return false;
    *colour = (uint32_t)strtoul(written + 1, NULL, 16);
    return true;
}

static bool check_entry(const config_node *entry, const char *key, failure *why)
{
    uint32_t colour;
    if (string_equal(key, "colours"))
        return parse_colour(entry->text, &colour) ||
               config_fail(why, entry,
                           "colours: %s is '%s'; write '#0072b2', with the quotes, or one of "
                           "black, grey, blue, red, green, purple, orange and yellow",
                           entry->key, entry->text);
    return *entry->text || config_fail(why, entry, "%s takes values that are plain text", key);
}

/* `inner` is the shape of what stands under a dimension. */
static bool check_naming(const config_node *node, config_shape inner, failure *why)
{
    if (node->shape != CONFIG_MAP && inner == CONFIG_MAP)
        return config_fail(why, node, "%s must be a map, as in {raw: ...} or {method: {raw: ...}}",
                           node->key);
    for (size_t i = 0; i < node->count; i++) {
        const config_node *item = node->items[i];
        bool nested = node->shape == CONFIG_MAP && item->shape == inner;
        for (size_t j = 0; j < (nested ? item->count : 1); j++)
            if (!check_entry(nested ? item->items[j] : item, node->key, why))
                return false;
    }
    return true;
}

/* Maps are merged at every depth, so a figure adds to the style's names. */
static const config_node *merge(arena *memory, const config_node *under, const config_node *over)
{
    if (!under || under->shape != CONFIG_MAP || over->shape != CONFIG_MAP)
        return over;
    for (size_t i = 0; i < over->count; i++) {
        const char *key = over->items[i]->key;
        under =
            config_with(memory, under, key, merge(memory, config_find(under, key), over->items[i]));
    }
    return under;
}

static bool read_naming(arena *memory, const config_node *node, config_shape inner,
                        const config_node **kept, failure *why)
{
    if (!node)
        return true;
    if (!check_naming(node, inner, why))
        return false;
    /* An order for any dimension stands under the empty key. */
    if (node->shape != CONFIG_MAP)
        node = config_with(memory, NULL, "", node);
    *kept = merge(memory, *kept, node);
    return true;
}

bool style_amend(arena *memory, const config_node *node, bool is_table, house_style *self,
                 failure *why)
{
    static const weir_param columns = {"columns", WEIR_PARAM_INT, .min = 1, .max = 12};
    static const weir_param bare = {.name = "bare", .type = WEIR_PARAM_BOOL};
    const config_node *in_a_row = is_table ? NULL : config_find(node, columns.name);
    const config_node *is_bare = config_find(node, bare.name);
    return read_length(memory, config_find(node, "width"), 2, &self->width, why) &&
           read_length(memory, config_find(node, "height"), 1, &self->height, why) &&
           (!in_a_row || config_read(in_a_row, &columns, &self->columns, why)) &&
           (!is_bare || config_read(is_bare, &bare, &self->bare, why)) &&
           read_naming(memory, config_find(node, "names"), CONFIG_MAP, &self->names, why) &&
           read_naming(memory, config_find(node, "order"), CONFIG_LIST, &self->order, why) &&
           read_naming(memory, config_find(node, "colours"), CONFIG_MAP, &self->colours, why);
}

bool style_read(arena *memory, const config_node *node, house_style *self, failure *why)
{
    style_options options;
    if (!config_bind(node, &style_descriptor, &options, why))
        return false;
    *self = options.plain;
    /* gnuplot copies the name into SVG unescaped. */
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -_.";
    if (self->font[strspn(self->font, allowed)] || strlen(self->font) > 40)
        return config_fail(why, config_find(node, "font"),
                           "font is '%s'; it must be up to 40 letters, digits and spaces",
                           self->font);
    return style_amend(memory, node, false, self, why);
}

const char *const naming_keys[] = {"names", "order", "colours", NULL};

name_list style_dimensions(arena *memory, const config_node *node)
{
    name_list found = {0};
    for (const char *const *key = naming_keys; *key; key++) {
        const config_node *given = config_find(node, *key);
        for (size_t i = 0; given && given->shape == CONFIG_MAP && i < given->count; i++)
            if (given->items[i]->shape != CONFIG_SCALAR)
                names_add_once(memory, &found, given->items[i]->key);
    }
    return found;
}

static const char *look_up(const config_node *given, const char *dimension_name, const char *value)
{
    const config_node *maps[] = {config_find(given, dimension_name), given};
    for (size_t m = 0; m < LENGTH(maps); m++)
        for (size_t i = 0; maps[m] && i < maps[m]->count; i++)
            if (*maps[m]->items[i]->text && filter_matches(maps[m]->items[i]->key, value))
                return maps[m]->items[i]->text;
    return NULL;
}

const char *style_name(const house_style *self, const char *dimension_name, const char *value)
{
    return look_up(self->names, dimension_name, value);
}

size_t style_rank(const house_style *self, const char *dimension_name, const char *value)
{
    const config_node *own = config_find(self->order, dimension_name);
    const config_node *list = own ? own : config_find(self->order, "");
    for (size_t i = 0; i < config_length(list); i++)
        if (filter_matches(config_item(list, i)->text, value))
            return i;
    return SIZE_MAX;
}

bool style_colour(const house_style *self, const char *dimension_name, const char *value,
                  uint32_t *colour)
{
    const char *written = look_up(self->colours, dimension_name, value);
    return written && parse_colour(written, colour);
}

#include "report/select/naming.h"

#include "report/analysis/observed.h"
#include "report/select/stored.h"

#include <string.h>

typedef struct {
    arena memory;
    const subject *topic;
    const spec *wanted;
    name_list dimensions;
    bool only_slips; /* values may be lacking for good reason */
} checker;

/* What an entry may name. */
typedef struct {
    numbering words;
    bool any_number;
} vocabulary;

/* METRIC also stands for the names of columns, which `names` can change. */
static void add_columns(checker *self, numbering *words)
{
    const schema *meaning = &self->topic->meaning;
    name_list names = self->dimensions, tables = schema_tables(meaning, &self->memory);
    for (size_t t = 0; t < tables.count; t++)
        names = names_union(&self->memory, names,
                            schema_values(meaning, &self->memory, tables.items[t]));
    for (size_t i = 0; i < names.count; i++)
        numbering_add(words, names.items[i]);
}

static bool holds_numbers(const checker *self, const char *name)
{
    table *outline = subject_outline(self->topic, self->wanted->from);
    const column *cells = outline ? table_find(outline, name) : NULL;
    bool numeric = cells && cells->type != COLUMN_TEXT;
    table_destroy(outline);
    return numeric;
}

static void add_values(checker *self, const char *name, vocabulary *known)
{
    const spec *wanted = self->wanted;
    numbering stored = {.memory = &self->memory};
    failure damaged; /* the subject records it */
    if (string_equal(name, METRIC))
        add_columns(self, &known->words);
    else if (string_equal(name, QUANTILE))
        for (size_t q = 0; q < wanted->quantile_count; q++)
            numbering_add(&known->words, quantile_word(&self->memory, wanted->quantiles[q]));
    else if (stored_values(self->topic, wanted->from, name, &stored, &damaged))
        known->any_number |= !stored.count && holds_numbers(self, name);
    for (size_t i = 0; i < stored.count; i++)
        numbering_add(&known->words, stored.words[i]);
}

static vocabulary gather(checker *self, name_list dimensions)
{
    vocabulary known = {.words.memory = &self->memory};
    for (size_t i = 0; i < dimensions.count; i++)
        add_values(self, dimensions.items[i], &known);
    return known;
}

/* A letter or two away. Values with digits, such as f0 and f2, are that near by design. */
static bool is_slip(const suggestion *mend)
{
    return mend->nearest && mend->distance <= 1 + strlen(mend->wrong) / 8 &&
           !strpbrk(mend->wrong, "0123456789");
}

static void check_value(checker *self, const char *key, const char *value, const vocabulary *known)
{
    double number;
    if (string_equal(value, OBSERVED) || (known->any_number && parse_real(value, &number)))
        return;
    suggestion mend = {.wrong = value};
    for (size_t i = 0; i < known->words.count; i++) {
        if (filter_matches(value, known->words.words[i]))
            return;
        suggestion_offer(&mend, known->words.words[i]);
    }
    if (!self->only_slips || is_slip(&mend))
        spec_warn(self->topic, self->wanted, "'%s' under %s is not in the result%s", value, key,
                  mend.nearest ? arena_printf(&self->memory, "; the nearest is '%s'", mend.nearest)
                               : "");
}

/* The values of an `order` are items, and those of the other two are keys. */
static void check_values(checker *self, const char *key, const config_node *given,
                         name_list dimensions)
{
    vocabulary known = gather(self, dimensions);
    bool is_map = given->shape == CONFIG_MAP;
    for (size_t i = 0; i < (is_map ? given->count : config_length(given)); i++)
        if (!is_map || given->items[i]->shape == CONFIG_SCALAR)
            check_value(self, key, is_map ? given->items[i]->key : config_item(given, i)->text,
                        &known);
}

static void check_key(checker *self, const char *key, const config_node *given)
{
    bool has_loose = given->shape != CONFIG_MAP;
    for (size_t i = 0; given->shape == CONFIG_MAP && i < given->count; i++) {
        const config_node *item = given->items[i];
        if (item->shape == CONFIG_SCALAR && !string_equal(given->key, "order")) {
            has_loose = true;
        } else if (names_have(self->dimensions, item->key)) {
            check_values(self, key, item, names_of(&self->memory, item->key));
        } else {
            vocabulary columns = gather(self, names_of(&self->memory, METRIC));
            check_value(self, key, item->key, &columns);
        }
    }
    if (has_loose)
        check_values(self, key, given, self->dimensions);
}

static void check(const subject *topic, const spec *wanted, const config_node *node, bool is_style)
{
    checker self = {.topic = topic, .wanted = wanted, .only_slips = is_style};
    for (const subject_run *run = topic->runs; run < topic->runs + topic->run_count; run++)
        self.only_slips |= run_is_reduced(run) || *result_get(run->data, "shard");
    self.dimensions =
        names_union(&self.memory, schema_dimensions(&topic->meaning, &self.memory, wanted->from),
                    wanted->placed);
    names_add_once(&self.memory, &self.dimensions, METRIC);
    for (const char *const *key = naming_keys; *key; key++)
        if (config_find(node, *key))
            check_key(&self, arena_printf(&self.memory, "%s%s", is_style ? "style." : "", *key),
                      config_find(node, *key));
    arena_free(&self.memory);
}

void naming_check_spec(const subject *topic, const spec *wanted)
{
    check(topic, wanted, wanted->node, false);
}

void naming_check_style(const subject *topic)
{
    spec any = spec_of_metrics(topic, (name_list){0}, NULL);
    check(topic, &any, config_find(topic->config, "style"), true);
}

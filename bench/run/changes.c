#include "run/changes.h"

#include "config/yaml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_LINES = 20
};

const config_node *attribute_parse(arena *memory, const result *from, const char *name,
                                   failure *why)
{
    const char *yaml = result_get(from, name);
    return config_parse(memory, arena_printf(memory, "the attribute %s", name), yaml, strlen(yaml),
                        why);
}

static void print_config_changes(arena *memory, const char *path, const config_node *a,
                                 const config_node *b, FILE *out)
{
    if (!a || !b || a->shape != CONFIG_MAP || b->shape != CONFIG_MAP) {
        const char *ours = a ? config_spell(memory, a) : "not given",
                   *theirs = b ? config_spell(memory, b) : "not given";
        if (!string_equal(ours, theirs))
            fprintf(out, "config: %s: %s against %s\n", path, ours, theirs);
        return;
    }
    for (size_t i = 0; i < a->count + b->count; i++) {
        const char *key = i < a->count ? a->items[i]->key : b->items[i - a->count]->key;
        if (i < a->count || !config_find(a, key))
            print_config_changes(memory,
                                 arena_printf(memory, "%s%s%s", path, *path ? "." : "", key),
                                 config_find(a, key), config_find(b, key), out);
    }
}

static const char *input_fact(const config_node *inputs, size_t index, const char *key)
{
    const config_node *fact =
        index < config_length(inputs) ? config_find(config_item(inputs, index), key) : NULL;
    return fact ? fact->text : "none";
}

size_t print_changed_files(const result *a, const result *b, const char *attribute, FILE *out)
{
    arena memory = {0};
    failure unread;
    const config_node *ours = attribute_parse(&memory, a, attribute, &unread),
                      *theirs = attribute_parse(&memory, b, attribute, &unread);
    size_t differing = 0;
    for (size_t i = 0; i < config_length(ours) || i < config_length(theirs); i++) {
        if (string_equal(input_fact(ours, i, "hash"), input_fact(theirs, i, "hash")))
            continue;
        fprintf(out, "%.*s: %s (hash %s) against %s (hash %s)\n", (int)strlen(attribute) - 1,
                attribute, input_fact(ours, i, "file"), input_fact(ours, i, "hash"),
                input_fact(theirs, i, "file"), input_fact(theirs, i, "hash"));
        differing++;
    }
    arena_free(&memory);
    return differing;
}

void print_changed_origins(const result *a, const result *b, FILE *out)
{
    arena memory = {0};
    failure unread;
    print_config_changes(&memory, "", attribute_parse(&memory, a, "config", &unread),
                         attribute_parse(&memory, b, "config", &unread), out);
    print_changed_files(a, b, "inputs", out);
    print_changed_files(a, b, "plugins", out);
    static const char *const makers[] = {"weir_version", "commit", "compiler", "cpu", "shard"};
    for (size_t i = 0; i < LENGTH(makers); i++)
        if (!string_equal(result_get(a, makers[i]), result_get(b, makers[i])))
            fprintf(out, "%s: '%s' against '%s'\n", makers[i], result_get(a, makers[i]),
                    result_get(b, makers[i]));
    arena_free(&memory);
}

typedef struct {
    metric_filter is_compared;
    void *context;
    FILE *out;
    bool in_second;
    numbering names; /* the hashes of those of the first summary's rows */
    double *means;
    size_t capacity, second_rows, shared, differing;
} pairing;

/* Names a row by the columns up to `metric`. Its hash does not depend on their order. */
static uint64_t name_row(const table *summary, size_t row, text *name)
{
    uint64_t hash = 0;
    name->length = 0;
    for (size_t i = 0;
         i < summary->column_count && !string_equal(summary->columns[i]->name, "mean"); i++) {
        const column *each = summary->columns[i];
        size_t start = name->length;
        if (!column_applies(each, row))
            continue;
        text_add(name, " ");
        text_add(name, each->name);
        text_add(name, "=");
        text_add(name, each->type == COLUMN_TEXT ? column_text(each, row)
                                                 : spell_number(column_number(each, row)).text);
        hash += XXH3_64bits(name->bytes + start, name->length - start);
    }
    return hash;
}

static void pair_row(pairing *self, uint64_t hash, const char *name, double mean)
{
    if (!self->in_second) {
        size_t place = numbering_add(&self->names, &hash);
        self->means = memory_reserve(self->means, &self->capacity, place + 1, sizeof mean);
        self->means[place] = mean;
        return;
    }
    self->second_rows++;
    size_t match = numbering_find(&self->names, &hash);
    if (match == SIZE_MAX)
        return;
    self->shared++;
    double first = self->means[match];
    if (first != mean && !(isnan(first) && isnan(mean)) && self->differing++ < MOST_LINES)
        fprintf(self->out, " %s: %s against %s\n", name, spell_number(first).text,
                spell_number(mean).text);
}

static bool pair_piece(void *context, const table *piece, failure *why)
{
    (void)why;
    pairing *self = context;
    const column *metric = table_find(piece, "metric"), *mean = table_find(piece, "mean");
    if (!metric || !mean || metric->type != COLUMN_TEXT || mean->type != COLUMN_REAL)
        return true;
    bool *compared = memory_new(metric->words.count, sizeof *compared);
    for (size_t code = 0; code < metric->words.count; code++)
        compared[code] = self->is_compared(self->context, metric->words.words[code]);
    text name = {0};
    for (size_t row = 0; row < piece->rows; row++) {
        if (!compared[column_code(metric, row)])
            continue;
        uint64_t hash = name_row(piece, row, &name);
        pair_row(self, hash, text_string(&name), mean->reals[row]);
    }
    free(name.bytes);
    free(compared);
    return true;
}

bool print_changed_means(const result *a, const result *b, metric_filter is_compared, void *context,
                         FILE *out, failure *why)
{
    pairing self = {is_compared, context, out, .names = {.key_size = sizeof(uint64_t)}};
    bool read = result_scan(a, "summary", NULL, 0, pair_piece, &self, why);
    self.in_second = true;
    read = read && result_scan(b, "summary", NULL, 0, pair_piece, &self, why);
    if (read)
        fprintf(out,
                "summary: %zu of %zu shared means differ; %zu rows are only in the first, %zu only "
                "in the second\n",
                self.differing, self.shared,
                self.names.count > self.shared ? self.names.count - self.shared : 0,
                self.second_rows - self.shared);
    numbering_free(&self.names);
    free(self.means);
    return read;
}

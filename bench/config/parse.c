/* Builds the tree from libyaml's events. Its own loader would expand aliases without limit, pass
 * duplicate keys, and nest without limit. */
#include "config/yaml.h"
#include "util/files.h"
#include "util/table.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *yaml, *origin;
    size_t length;
    bool has_lines;
    arena *memory;
    failure *why;
} reader;

static config_node node_at(const reader *self, size_t line_from_0)
{
    return (config_node){.key = "",
                         .text = "",
                         .origin = self->origin,
                         .line = self->has_lines ? line_from_0 + 1 : 0};
}

static bool report_syntax(reader *self)
{
    const yaml_parser_t *parser = &self->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += self->yaml[i] == '\n';
        config_node at = node_at(self, line);
        return config_fail(self->why, &at, "%s; a config is UTF-8 text", parser->problem);
    }
    config_node at = node_at(self, parser->problem_mark.line);
    const char *mend = "";
    if (strstr(parser->problem, "tab character") ||
        strstr(parser->problem, "cannot start any token"))
        mend = "; indent with spaces, not tabs, and quote text that starts with a symbol";
    else if (strstr(parser->problem, "escape") || strstr(parser->problem, "hexdecimal"))
        mend = "; put text that has backslashes in single quotes";
    else if (memmem(self->yaml, self->length, "\u00a0", strlen("\u00a0")))
        mend = "; the text has no-break spaces, which YAML does not take for spaces";
    else if (parser->context && self->has_lines && parser->context_mark.line + 1 != at.line)
        mend = arena_printf(self->memory, " (%s from line %zu)", parser->context,
                            parser->context_mark.line + 1);
    return config_fail(self->why, &at, "not valid YAML: %s%s", parser->problem, mend);
}

static bool advance(reader *self)
{
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) || report_syntax(self);
}

static config_node *read_node(reader *self, size_t depth);

static config_node *read_entry(reader *self, dictionary *keys, size_t depth)
{
    const config_node *key = read_node(self, depth);
    if (!key)
        return NULL;
    size_t known = keys->count;
    if (key->shape != CONFIG_SCALAR) {
        config_failure_set(self->why, key, "a key must be a name");
        return NULL;
    }
    if (dictionary_code(keys, key->text) < known) {
        config_failure_set(self->why, key, "the key '%s' is given twice", key->text);
        return NULL;
    }
    config_node *value = advance(self) ? read_node(self, depth) : NULL;
    if (value) {
        value->key = key->text;
        value->line = key->line;
    }
    return value;
}

static bool read_items(reader *self, config_node *parent, size_t depth)
{
    if (depth > CONFIG_MAX_DEPTH)
        return config_fail(self->why, parent, "nested deeper than the limit of %d levels",
                           CONFIG_MAX_DEPTH);
    dictionary keys = {0};
    const config_node **items = NULL;
    size_t capacity = 0;
    bool read;
    while ((read = advance(self)) && self->event.type != YAML_SEQUENCE_END_EVENT &&
           self->event.type != YAML_MAPPING_END_EVENT) {
        const config_node *item =
            parent->shape == CONFIG_MAP ? read_entry(self, &keys, depth) : read_node(self, depth);
        read = item != NULL;
        if (!read)
            break;
        items = memory_reserve(items, &capacity, parent->count + 1, sizeof *items);
        items[parent->count++] = item;
    }
    parent->items = arena_new(self->memory, parent->count, sizeof *items);
    for (size_t i = 0; items && i < parent->count; i++)
        parent->items[i] = items[i];
    free(items);
    dictionary_free(&keys);
    return read;
}

static bool read_scalar(reader *self, config_node *node)
{
    const char *value = (const char *)self->event.data.scalar.value;
    node->text = arena_printf(self->memory, "%s", value);
    node->quoted = self->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    return strlen(value) == self->event.data.scalar.length ||
           config_fail(self->why, node, "text cannot hold a NUL character");
}

static bool is_tagged(const yaml_event_t *event)
{
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.tag) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.tag) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.tag);
}

/* From its first event to its last. */
static config_node *read_node(reader *self, size_t depth)
{
    config_node *node = arena_new(self->memory, 1, sizeof *node);
    *node = node_at(self, self->event.start_mark.line);
    yaml_event_type_t type = self->event.type;
    if (type == YAML_ALIAS_EVENT || is_tagged(&self->event)) {
        config_failure_set(self->why, node,
                           "aliases (*) and tags (!) are not supported; if this is text, quote it");
        return NULL;
    }
    if (type == YAML_SCALAR_EVENT)
        return read_scalar(self, node) ? node : NULL;
    node->shape = type == YAML_MAPPING_START_EVENT ? CONFIG_MAP : CONFIG_LIST;
    return read_items(self, node, depth + 1) ? node : NULL;
}

static bool skip_to_content(reader *self)
{
    do {
        if (!advance(self))
            return false;
    } while (self->event.type == YAML_STREAM_START_EVENT ||
             self->event.type == YAML_DOCUMENT_START_EVENT ||
             self->event.type == YAML_DOCUMENT_END_EVENT);
    return true;
}

static const config_node *read_document(reader *self)
{
    if (!skip_to_content(self))
        return NULL;
    if (self->event.type == YAML_STREAM_END_EVENT) {
        failure_set(self->why, "%s: it is empty", self->origin);
        return NULL;
    }
    const config_node *root = read_node(self, 0);
    if (!root || !skip_to_content(self))
        return NULL;
    if (self->event.type == YAML_STREAM_END_EVENT)
        return root;
    config_node at = node_at(self, self->event.start_mark.line);
    config_failure_set(self->why, &at, "a second document starts here; a file holds one");
    return NULL;
}

static const config_node *parse(reader *self)
{
    if (!yaml_parser_initialize(&self->parser))
        memory_exhausted();
    self->origin = arena_printf(self->memory, "%s", self->origin);
    yaml_parser_set_input_string(&self->parser, (const unsigned char *)self->yaml, self->length);
    const config_node *root = read_document(self);
    yaml_event_delete(&self->event);
    yaml_parser_delete(&self->parser);
    return root;
}

const config_node *config_parse(arena *memory, const char *origin, const char *yaml, size_t length,
                                failure *why)
{
    reader self = {.yaml = yaml,
                   .length = length,
                   .origin = origin,
                   .has_lines = true,
                   .memory = memory,
                   .why = why};
    return parse(&self);
}

const config_node *config_parse_argument(arena *memory, const char *origin, const char *yaml,
                                         failure *why)
{
    /* To YAML a lone dash opens a list; on a command line it is standard input. */
    if (string_equal(yaml, "-"))
        yaml = "'-'";
    reader self = {
        .yaml = yaml, .length = strlen(yaml), .origin = origin, .memory = memory, .why = why};
    return parse(&self);
}

const config_node *config_parse_file(arena *memory, const char *path, failure *why)
{
    text content = {0};
    const config_node *root = NULL;
    if (file_read(path, CONFIG_MAX_BYTES, &content, why))
        root = config_parse(memory, path, text_string(&content), content.length, why);
    free(content.bytes);
    return root;
}

/* Builds the tree from libyaml's events. Its own loader would expand aliases without limit, pass
 * duplicate keys, and nest without limit. */
#include "config/yaml.h"
#include "util/files.h"
#include "util/numbering.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* How much a node holds once its aliases are expanded. */
typedef struct {
    size_t bytes; /* of its texts, and one for each node */
    size_t depth; /* the deepest level within it */
} bulk;

typedef struct {
    const config_node *node; /* NULL while it is being read */
    bulk within;             /* with its depth counted from itself */
} anchor;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *yaml, *origin;
    size_t length;
    bool has_lines;
    arena *memory;
    failure *why;
    numbering anchor_names;
    anchor *anchors; /* by number */
    size_t anchor_capacity;
    bulk so_far;
    size_t repeated_bytes; /* of those, how many aliases added */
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

static config_node *read_entry(reader *self, numbering *keys, size_t depth)
{
    const config_node *key = read_node(self, depth);
    if (!key)
        return NULL;
    size_t known = keys->count;
    if (key->shape != CONFIG_SCALAR) {
        config_failure_set(self->why, key, "a key must be a name");
        return NULL;
    }
    if (numbering_add(keys, key->text) < known) {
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

static bool reach_depth(reader *self, const config_node *at, size_t depth)
{
    self->so_far.depth = depth > self->so_far.depth ? depth : self->so_far.depth;
    return depth <= CONFIG_MAX_DEPTH ||
           config_fail(self->why, at, "nested deeper than the limit of %d levels",
                       CONFIG_MAX_DEPTH);
}

/* Replaces `<<: *base` by the keys of that map, or those maps, that this one does not set. */
static bool merge_keys(reader *self, config_node *map, numbering *keys)
{
    size_t at = numbering_find(keys, "<<");
    if (at == SIZE_MAX)
        return true;
    const config_node *bases = map->items[at], **own = map->items;
    size_t own_count = map->count, most = own_count;
    for (size_t i = 0; i < config_length(bases); i++) {
        if (config_item(bases, i)->shape != CONFIG_MAP)
            return config_fail(self->why, bases, "<< takes a map, or a list of maps");
        most += config_item(bases, i)->count;
    }
    map->items = arena_new(self->memory, most, sizeof *own);
    map->count = at;
    memcpy(map->items, own, at * sizeof *own);
    for (size_t i = 0; i < config_length(bases); i++) {
        const config_node *base = config_item(bases, i);
        for (size_t j = 0, known = keys->count; j < base->count; j++, known = keys->count)
            if (numbering_add(keys, base->items[j]->key) == known)
                map->items[map->count++] = base->items[j];
    }
    for (size_t i = at + 1; i < own_count; i++)
        map->items[map->count++] = own[i];
    return true;
}

static bool read_items(reader *self, config_node *parent, size_t depth)
{
    if (!reach_depth(self, parent, depth))
        return false;
    numbering keys = {0};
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
    read = read && merge_keys(self, parent, &keys);
    numbering_free(&keys);
    return read;
}

static bool read_scalar(reader *self, config_node *node)
{
    const char *value = (const char *)self->event.data.scalar.value;
    node->text = arena_printf(self->memory, "%s", value);
    self->so_far.bytes += self->event.data.scalar.length;
    node->quoted = self->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    return strlen(value) == self->event.data.scalar.length ||
           config_fail(self->why, node, "text cannot hold a NUL character");
}

/* The node shares what its anchor's holds, so only later walks of the tree pay for it. */
static bool read_alias(reader *self, config_node *node, size_t depth)
{
    const char *name = (const char *)self->event.data.alias.anchor;
    size_t number = numbering_find(&self->anchor_names, name);
    if (number == SIZE_MAX)
        return config_fail(self->why, node,
                           "the alias *%.60s has no anchor before it; if this is text, quote it",
                           name);
    const anchor *found = &self->anchors[number];
    if (!found->node)
        return config_fail(self->why, node, "the alias *%.60s is within its own anchor", name);
    self->so_far.bytes += found->within.bytes;
    self->repeated_bytes += found->within.bytes;
    if (self->repeated_bytes > CONFIG_MAX_BYTES)
        return config_fail(self->why, node, "aliases repeat more than the limit of %d bytes",
                           CONFIG_MAX_BYTES);
    size_t line = node->line;
    *node = *found->node;
    node->key = "";
    node->line = line;
    return reach_depth(self, node, depth + found->within.depth);
}

/* Of the event that opens a node; either may be NULL. */
static void read_properties(const yaml_event_t *event, const char **name, const char **tag)
{
    bool is_scalar = event->type == YAML_SCALAR_EVENT,
         is_map = event->type == YAML_MAPPING_START_EVENT;
    *name = (const char *)(is_scalar ? event->data.scalar.anchor
                           : is_map  ? event->data.mapping_start.anchor
                                     : event->data.sequence_start.anchor);
    *tag = (const char *)(is_scalar ? event->data.scalar.tag
                          : is_map  ? event->data.mapping_start.tag
                                    : event->data.sequence_start.tag);
}

static bool read_content(reader *self, config_node *node, const char *tag, size_t depth)
{
    /* PyYAML's dump tags a tuple, which is a list like any other here. */
    if (tag && !string_equal(tag, "tag:yaml.org,2002:python/tuple"))
        return config_fail(self->why, node, "tags (!) are not supported; %s",
                           strstr(tag, "python/") ? "dump plain numbers and lists, as from tolist()"
                                                  : "if this is text, quote it");
    self->so_far.bytes++;
    if (self->event.type == YAML_SCALAR_EVENT)
        return read_scalar(self, node);
    node->shape = self->event.type == YAML_MAPPING_START_EVENT ? CONFIG_MAP : CONFIG_LIST;
    return read_items(self, node, depth + 1);
}

/* From its first event to its last. */
static config_node *read_node(reader *self, size_t depth)
{
    config_node *node = arena_new(self->memory, 1, sizeof *node);
    *node = node_at(self, self->event.start_mark.line);
    if (self->event.type == YAML_ALIAS_EVENT)
        return read_alias(self, node, depth) ? node : NULL;
    const char *name, *tag;
    read_properties(&self->event, &name, &tag);
    if (!name)
        return read_content(self, node, tag, depth) ? node : NULL;

    size_t number = numbering_add(&self->anchor_names, name);
    self->anchors =
        memory_reserve(self->anchors, &self->anchor_capacity, number + 1, sizeof(anchor));
    self->anchors[number].node = NULL;
    bulk before = self->so_far;
    self->so_far.depth = depth;
    if (!read_content(self, node, tag, depth))
        return NULL;
    self->anchors[number] =
        (anchor){node, {self->so_far.bytes - before.bytes, self->so_far.depth - depth}};
    return reach_depth(self, node, before.depth) ? node : NULL;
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
    numbering_free(&self->anchor_names);
    free(self->anchors);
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

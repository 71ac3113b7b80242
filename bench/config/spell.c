/* Writes the tree through libyaml's emitter, which knows what needs quotes. */
#include "config/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

static int collect(void *output, unsigned char *bytes, size_t count)
{
    text_add_bytes(output, bytes, count);
    return 1;
}

static void emit(yaml_emitter_t *emitter, int made, yaml_event_t *event)
{
    if (!made || !yaml_emitter_emit(emitter, event))
        memory_exhausted();
}

static void emit_scalar(yaml_emitter_t *emitter, const char *value, bool quoted)
{
    yaml_event_t event;
    yaml_scalar_style_t style =
        quoted || strchr(value, '\n') ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    if (yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)value, -1, 1, 1,
                                     style)) {
        emit(emitter, 1, &event);
        return;
    }
    /* A file's name need not be UTF-8, but YAML must be. */
    char *ascii = string_printf("%s", value);
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    emit(emitter,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)ascii, -1, 1, 1,
                                      style),
         &event);
    free(ascii);
}

static void emit_node(yaml_emitter_t *emitter, const config_node *node, bool as_block)
{
    yaml_event_t event;
    if (node->shape == CONFIG_SCALAR) {
        emit_scalar(emitter, node->text, node->quoted);
    } else if (node->shape == CONFIG_LIST) {
        emit(emitter,
             yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_FLOW_SEQUENCE_STYLE),
             &event);
        for (size_t i = 0; i < node->count; i++)
            emit_node(emitter, node->items[i], false);
        emit(emitter, yaml_sequence_end_event_initialize(&event), &event);
    } else {
        yaml_mapping_style_t style = as_block ? YAML_BLOCK_MAPPING_STYLE : YAML_FLOW_MAPPING_STYLE;
        emit(emitter, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style), &event);
        for (size_t i = 0; i < node->count; i++) {
            emit_scalar(emitter, node->items[i]->key, false);
            emit_node(emitter, node->items[i], false);
        }
        emit(emitter, yaml_mapping_end_event_initialize(&event), &event);
    }
}

static const char *spell(arena *memory, const config_node *node, bool as_block)
{
    text output = {0};
    yaml_emitter_t emitter;
    yaml_event_t event;
    if (!yaml_emitter_initialize(&emitter))
        memory_exhausted();
    yaml_emitter_set_output(&emitter, collect, &output);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING), &event);
    emit(&emitter, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1), &event);
    /* An empty plain scalar alone would be no document at all. */
    if (node->shape == CONFIG_SCALAR && !*node->text)
        emit_scalar(&emitter, "", true);
    else
        emit_node(&emitter, node, as_block);
    emit(&emitter, yaml_document_end_event_initialize(&event, 1), &event);
    yaml_emitter_delete(&emitter);

    int length = (int)output.length - (!as_block && string_ends_with(text_string(&output), "\n"));
    const char *spelling = arena_printf(memory, "%.*s", length, text_string(&output));
    free(output.bytes);
    return spelling;
}

const char *config_spell(arena *memory, const config_node *node)
{
    return node ? spell(memory, node, false) : "";
}

const char *config_spell_block(arena *memory, const config_node *map)
{
    return spell(memory, map, true);
}

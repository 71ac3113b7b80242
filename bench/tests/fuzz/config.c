/* A config that parses must be spelled so that it parses back the same, and must bind or fail. */
#include "config/yaml.h"
#include "internal/method.h"
#include "sources/options.h"
#include "sources/panes.h"
#include "tests/fuzz/fuzz.h"

static bool same_tree(const config_node *a, const config_node *b)
{
    bool same = a->shape == b->shape && a->count == b->count && string_equal(a->key, b->key) &&
                string_equal(a->text, b->text);
    for (size_t i = 0; same && i < a->count; i++)
        same = same_tree(a->items[i], b->items[i]);
    return same;
}

static void read_parts(arena *memory, const config_node *root)
{
    failure why;
    source_options options;
    window_shape shape;
    component_list list;
    config_bind(config_find(root, "source"), &source_descriptor, &options, &why);
    if (config_find(root, "window"))
        window_shape_read(config_find(root, "window"), &shape, &why);
    config_components(memory, config_find(root, "methods"), "raw", &weir_method_registry, &list,
                      &why);
    config_components(memory, config_find(root, "query"), "sum", &weir_aggregate_registry, &list,
                      &why);
    const config_node *quick = config_find(root, "quick");
    for (size_t i = 0; quick && i < quick->count; i++)
        config_override(memory, root, quick->items[i]->key, quick->items[i], &why);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    arena memory = {0};
    failure why;
    const config_node *root = config_parse(&memory, "fuzz.yaml", (const char *)bytes, count, &why);
    if (root) {
        const char *spelled = config_spell(&memory, root);
        const config_node *again = config_parse(&memory, "spelled", spelled, strlen(spelled), &why);
        require(again && same_tree(root, again));
        read_parts(&memory, root);
    }
    arena_free(&memory);
    return 0;
}

/* A key covers the program, the inputs' content, the plug-ins that are named, and all of the
 * resolved config but what cannot change a row: the order of its keys, labels, the number of
 * trials, the sweep and the presentation. With 64 bits, a million keys collide once in 10^7. */
#include "run/keys.h"

#include "internal/hash.h"
#include "plugins/plugins.h"
#include "util/identity.h"

#include <string.h>
#include <xxhash.h>

static uint64_t with_number(uint64_t key, uint64_t number)
{
    return weir_mix(weir_mix(key + WEIR_GOLDEN_GAMMA) ^ number);
}

static uint64_t with_text(uint64_t key, const char *word)
{
    return XXH3_64bits_withSeed(word, strlen(word), key);
}

/* Any word may name a plug-in, however deep in the config it stands. */
static uint64_t with_word(uint64_t key, const char *word)
{
    const char *code = plugins_hash_named(word);
    return with_text(with_text(key, word), code ? code : "");
}

static uint64_t with_node(uint64_t key, const config_node *node)
{
    key = with_number(key, (node->count * 4 + node->shape) * 2 + node->quoted);
    for (size_t i = 0; i < node->count; i++)
        key = with_node(node->shape == CONFIG_MAP ? with_text(key, node->items[i]->key) : key,
                        node->items[i]);
    return with_word(key, node->text);
}

/* These are added up, so that their order does not count. */
static uint64_t key_of_entry(const config_node *entry)
{
    return with_node(with_text(0, entry->key), entry);
}

static uint64_t key_of_component(const component *item)
{
    uint64_t key = with_word(0, item->descriptor->name);
    for (size_t i = 0; i < item->node->count; i++) {
        const config_node *entry = item->node->items[i];
        if (!string_equal(entry->key, "type") && !string_equal(entry->key, "label"))
            key += key_of_entry(entry);
    }
    return key;
}

static bool is_keyed_as_written(const setup *given, const char *name)
{
    static const char *const others[] = {"sweep", "quick", "plugins", "seed", "trials", "answers"};
    bool keyed = !listed_under(given, name);
    for (size_t i = 0; i < LENGTH(others); i++)
        keyed &= !string_equal(name, others[i]);
    for (const char *const *key = presentation_keys; *key; key++)
        keyed &= !string_equal(name, *key);
    return keyed;
}

const component *listed_baseline(const kind *owner, const component_list *methods)
{
    for (size_t i = 0; owner->baseline && i < methods->count; i++)
        if (string_equal(methods->items[i].descriptor->name, owner->baseline))
            return &methods->items[i];
    return NULL;
}

/* Not if one is labelled like a baseline that runs unlisted, as their rows would look alike. */
static bool can_be_strands(const kind *owner, const component_list *methods)
{
    bool unlisted = owner->baseline && !listed_baseline(owner, methods);
    for (size_t i = 0; unlisted && i < methods->count; i++)
        if (string_equal(methods->items[i].label, owner->baseline))
            return false;
    return methods->count < MAX_STRANDS;
}

/* Listing the baseline moves its rows out of strand 0. */
static void add_strands(const kind *owner, const component_list *methods, roster *labels)
{
    const component *baseline = listed_baseline(owner, methods);
    labels->items[0].key = baseline != NULL;
    for (const component *each = methods->items; each < methods->items + methods->count; each++)
        labels->items[labels->count++] = (row_label){
            "method", each->label, with_number(key_of_component(each), each == baseline)};
    labels->strand_count = labels->count;
}

void keys_enter_setup(const planned_setup *prepared, uint64_t inputs, ledger *into)
{
    const setup *given = &prepared->setup;
    const listed_keys *listed = given->listed;
    uint64_t key = with_number(with_number(with_text(0, build_hash), given->seed), inputs);
    if (given->drift)
        key = with_node(key, given->drift);
    for (size_t i = 0; i < given->config->count; i++)
        if (is_keyed_as_written(given, given->config->items[i]->key) &&
            !config_is_null(given->config->items[i]))
            key += key_of_entry(given->config->items[i]);

    arena memory = {0};
    size_t most = 1;
    for (size_t i = 0; i < listed->count; i++)
        most += listed->lists[i].items.count;
    roster labels = {1, 1, arena_new(&memory, most, sizeof(row_label))};
    labels.items[0] = (row_label){"", "", 0};
    const component_list *methods = listed_under(given, "methods");
    bool apart = methods && can_be_strands(into->grid->kind, methods);
    if (apart)
        add_strands(into->grid->kind, methods, &labels);
    for (size_t i = 0; i < listed->count; i++) {
        const char *name = listed->lists[i].key;
        const component_list *list = &listed->lists[i].items;
        const char *singular = arena_printf(&memory, "%.*s", (int)strlen(name) - 1, name);
        for (size_t j = 0; !(apart && list == methods) && j < list->count; j++) {
            key = with_number(with_text(key, name), key_of_component(&list->items[j]));
            if (list == methods)
                key = with_text(key, list->items[j].label);
            else
                labels.items[labels.count++] = (row_label){singular, list->items[j].label, 0};
        }
    }
    ledger_add_setup(into, (ledger_setup){prepared->cell, key, given->answers, &labels});
    arena_free(&memory);
}

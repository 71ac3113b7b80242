#include "report/select/names.h"

#include <stdlib.h>
#include <string.h>

void names_add(arena *memory, name_list *self, const char *name)
{
    const char **items = arena_new(memory, self->count + 1, sizeof *items);
    for (size_t i = 0; i < self->count; i++)
        items[i] = self->items[i];
    items[self->count++] = name;
    self->items = items;
}

void names_add_once(arena *memory, name_list *self, const char *name)
{
    if (!names_have(*self, name))
        names_add(memory, self, name);
}

size_t names_index(name_list self, const char *name)
{
    for (size_t i = 0; i < self.count; i++)
        if (string_equal(self.items[i], name))
            return i;
    return SIZE_MAX;
}

bool names_have(name_list self, const char *name)
{
    return names_index(self, name) != SIZE_MAX;
}

name_list names_of(arena *memory, const char *name)
{
    name_list list = {0};
    if (name)
        names_add(memory, &list, name);
    return list;
}

name_list names_union(arena *memory, name_list first, name_list second)
{
    for (size_t i = 0; i < second.count; i++)
        names_add_once(memory, &first, second.items[i]);
    return first;
}

name_list names_without(arena *memory, name_list all, name_list unwanted)
{
    name_list kept = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!names_have(unwanted, all.items[i]))
            names_add(memory, &kept, all.items[i]);
    return kept;
}

const char *names_join(arena *memory, name_list self, const char *separator)
{
    text joined = {0};
    for (size_t i = 0; i < self.count; i++)
        text_printf(&joined, "%s%s", i ? separator : "", self.items[i]);
    const char *kept = arena_printf(memory, "%s", text_string(&joined));
    free(joined.bytes);
    return kept;
}

const char *names_in_words(arena *memory, name_list self)
{
    if (self.count < 2)
        return self.count ? self.items[0] : "";
    return arena_printf(memory, "%s and %s",
                        names_join(memory, (name_list){self.items, self.count - 1}, ", "),
                        self.items[self.count - 1]);
}

name_list names_split(arena *memory, const char *string, const char *separators)
{
    name_list pieces = {arena_new(memory, strlen(string) / 2 + 1, sizeof(char *)), 0};
    char *rest = arena_printf(memory, "%s", string);
    for (const char *piece; (piece = strsep(&rest, separators));)
        if (*piece)
            pieces.items[pieces.count++] = piece;
    return pieces;
}

suggestion names_suggest(name_list valid, const char *wrong)
{
    suggestion mend = {.wrong = wrong};
    for (size_t i = 0; i < valid.count; i++)
        suggestion_offer(&mend, valid.items[i]);
    return mend;
}

bool names_read(arena *memory, const config_node *node, name_list *found, failure *why)
{
    enum {
        MAX_NAMES = 32
    };
    *found = (name_list){0};
    if (config_length(node) > MAX_NAMES)
        return config_fail(why, node, "%s takes at most %d names", node->key, MAX_NAMES);
    for (size_t i = 0; i < config_length(node); i++) {
        const config_node *item = config_item(node, i);
        if (!*item->text)
            return config_fail(why, item, "%s takes a name or a list of names", node->key);
        names_add_once(memory, found, item->text);
    }
    return true;
}

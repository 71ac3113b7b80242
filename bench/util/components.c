#include "util/components.h"

#include "util/memory.h"

#include <string.h>

/* A registry's entries, with what was added. The latest copy comes first in the list. */
typedef struct extension {
    const weir_registry *registry;
    const weir_descriptor **entries;
    const struct extension *earlier;
} extension;

static arena lasting;
static const extension *extensions;

const weir_descriptor *const *components_of(const weir_registry *registry)
{
    for (const extension *each = extensions; each; each = each->earlier)
        if (each->registry == registry)
            return each->entries;
    return registry->entries;
}

const weir_descriptor *components_find(const weir_registry *registry, const char *name)
{
    return weir_registry_find(&(weir_registry){.entries = components_of(registry)}, name);
}

void components_add(const weir_registry *registry, const weir_descriptor *added)
{
    const weir_descriptor *const *known = components_of(registry);
    size_t count = 0;
    while (known[count])
        count++;
    extension *latest = arena_new(&lasting, 1, sizeof *latest);
    *latest = (extension){registry, arena_new(&lasting, count + 2, sizeof *known), extensions};
    memcpy(latest->entries, known, count * sizeof *known);
    latest->entries[count] = added;
    extensions = latest;
}

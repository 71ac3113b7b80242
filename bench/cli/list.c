#include "cli/describe.h"
#include "config/yaml.h"
#include "experiments/kind.h"
#include "internal/kernel.h"
#include "plugins/plugins.h"
#include "run/sweep.h"
#include "util/components.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define REGISTRY(name) extern const weir_registry name;
#define SECTION(name) extern const weir_descriptor name;
#include "cli/registries.def"
#undef REGISTRY
#undef SECTION

/* One of the two is set. */
static const struct {
    const weir_registry *registry;
    const weir_descriptor *section;
} topics[] = {
#define REGISTRY(name) {&(name), NULL},
#define SECTION(name) {NULL, &(name)},
#include "cli/registries.def"
};

typedef struct {
    arena *memory;
    bool markdown;
} listing;

static void print_item(const listing *self, const char *term, const char *meaning)
{
    if (!self->markdown) {
        print_entry(4, term, meaning);
        return;
    }
    printf("- `%s`: ", term);
    for (bool in_code = false; *meaning; meaning++) {
        in_code ^= *meaning == '`';
        printf(!in_code && strchr("*<", *meaning) ? "\\%c" : "%c", *meaning);
    }
    putchar('\n');
}

static void print_kind_details(const listing *self, const kind *owner)
{
    for (const knob *each = owner->knobs; each && each->param.name; each++)
        print_item(self, arena_printf(self->memory, "sweep.%s", each->param.name),
                   arena_printf(self->memory, "%s; default %s",
                                describe_param(self->memory, NULL, &each->param), each->fallback));
    for (const table_layout *layout = owner->tables; layout->name; layout++) {
        const char *columns = "";
        for (const column_layout *each = layout->columns; each->name; each++)
            columns = arena_printf(self->memory, "%s %s", columns, each->name);
        print_item(self, arena_printf(self->memory, "/%s", layout->name),
                   arena_printf(self->memory, "a table with a row for %s: `%s`", layout->help,
                                columns + 1));
    }
}

static void print_descriptor(const listing *self, const weir_descriptor *descriptor,
                             const weir_registry *owner)
{
    if (self->markdown)
        printf("\n%s `%s`\n\n%s\n%s", owner ? "###" : "##", descriptor->name, descriptor->help,
               descriptor->params ? "\n" : "");
    else
        print_entry(owner ? 2 : 0, descriptor->name, descriptor->help);
    for (const weir_param *param = descriptor->params; param && param->name; param++)
        print_item(self, param->name, describe_param(self->memory, descriptor, param));
    if (owner == &kind_registry)
        print_kind_details(self, (const kind *)descriptor);
}

/* A registry's is its plural. */
static const char *topic_name(arena *memory, size_t index)
{
    if (!topics[index].registry)
        return topics[index].section->name;
    const char *name = topics[index].registry->name;
    char *plural =
        string_ends_with(name, "y") && !string_ends_with(name, "ey")
            ? arena_printf(memory, "%.*sies", (int)strlen(name) - 1, name)
            : arena_printf(memory, "%s%s", name, string_ends_with(name, "s") ? "es" : "s");
    for (char *at = plural; (at = strchr(at, ' '));)
        *at = '-';
    return plural;
}

static void print_topic(const listing *self, size_t index)
{
    const weir_registry *registry = topics[index].registry;
    if (!registry) {
        print_descriptor(self, topics[index].section, NULL);
        return;
    }
    printf(self->markdown ? "\n## %s\n\n%s\n" : "%s: %s\n", topic_name(self->memory, index),
           registry->help);
    for (const weir_descriptor *const *entry = components_of(registry); *entry; entry++)
        print_descriptor(self, *entry, registry);
}

static void print_configs(arena *memory)
{
    const char *folder = shipped_configs(memory);
    glob_t found = {0};
    if (folder && glob(arena_printf(memory, "%s/*/*.yaml", folder), 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            failure unread;
            const config_node *title =
                config_find(config_parse_file(memory, found.gl_pathv[i], &unread), "title");
            const char *name = found.gl_pathv[i] + strlen(folder) + 1;
            printf("%-40.*s %s\n", (int)(strlen(name) - strlen(".yaml")), name,
                   title ? title->text : "");
        }
    }
    globfree(&found);
}

static void print_kernels(arena *memory)
{
    (void)memory;
    for (weir_kernel kernel = WEIR_KERNEL_PORTABLE; kernel <= weir_kernel_best(); kernel++)
        puts(weir_kernel_name(kernel));
}

static void print_reference(arena *memory)
{
    puts("# Config reference\n\n`make docs` writes this page from the code's own descriptions. "
         "`weir list` prints the same.");
    for (size_t i = 0; i < LENGTH(topics); i++)
        print_topic(&(listing){memory, true}, i);
}

static const struct {
    const char *name, *help;
    void (*print)(arena *memory);
} extras[] = {
    {"configs", "the shipped configs, which `weir run` takes by name", print_configs},
    {"kernels", "the values of WEIR_KERNEL that this processor runs", print_kernels},
    {"reference", "every topic, as Markdown", print_reference},
    {"manual", "the manual page, as roff", print_manual_page},
};

static void print_index(arena *memory)
{
    for (size_t i = 0; i < LENGTH(topics); i++) {
        const weir_registry *registry = topics[i].registry;
        const char *contents = registry ? "" : topics[i].section->help;
        for (size_t j = 0; registry && components_of(registry)[j]; j++)
            contents = arena_printf(memory, "%s%s%s", contents, j ? ", " : "",
                                    components_of(registry)[j]->name);
        print_entry(0, topic_name(memory, i), contents);
    }
    for (size_t i = 0; i < LENGTH(extras); i++)
        print_entry(0, extras[i].name, extras[i].help);
}

typedef struct {
    const config_node *plugin;
} list_options;

static const weir_param params[] = {PLUGIN_OPTION(list_options), {0}};

static outcome list(const invocation *call, failure *why)
{
    if (!plugins_load(((const list_options *)call->options)->plugin, ".", why))
        return OUTCOME_ERROR;
    listing self = {call->memory, false};
    if (!call->operand_count) {
        print_index(call->memory);
        return OUTCOME_DONE;
    }
    suggestion mend = {.wrong = call->operands[0]};
    size_t printed = 0;
    for (size_t i = 0; i < LENGTH(topics); i++) {
        const weir_registry *registry = topics[i].registry;
        const weir_descriptor *entry = registry ? components_find(registry, mend.wrong) : NULL;
        bool named = string_equal(topic_name(call->memory, i), mend.wrong) ||
                     (registry && string_equal(registry->name, mend.wrong));
        if (named)
            print_topic(&self, i);
        else if (entry)
            print_descriptor(&self, entry, registry);
        printed += named || entry;
        suggestion_offer(&mend, topic_name(call->memory, i));
    }
    for (size_t i = 0; i < LENGTH(extras); i++) {
        if (string_equal(extras[i].name, mend.wrong)) {
            extras[i].print(call->memory);
            printed++;
        }
        suggestion_offer(&mend, extras[i].name);
    }
    return outcome_of(
        printed || fail(why, "list: unknown topic '%s'; %s", mend.wrong, suggestion_text(&mend)));
}

const command list_command = {
    .descriptor = {.name = "list",
                   .help = "show the kinds, methods, bounds and the rest, with their parameters",
                   .params = params,
                   .options_size = sizeof(list_options)},
    .usage = "[WHAT] [--plugin FILE]...",
    .details = "WHAT is a topic, or one name in it. Without it, the topics are listed.",
    .example = "weir list methods\nweir list law_zaniolo",
    .max_operands = 1,
    .run = list,
};

#include "cli/describe.h"

#include "cli/arguments.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *describe_limits(arena *memory, const weir_param *param)
{
    if (param->type == WEIR_PARAM_CHOICE) {
        const char *choices = param->choices[0];
        for (const char *const *choice = param->choices + 1; *choice; choice++)
            choices = arena_printf(memory, "%s%s%s", choices, choice[1] ? ", " : " or ", *choice);
        return choices;
    }
    if (param->type == WEIR_PARAM_DURATION)
        return "a duration";
    if ((param->type == WEIR_PARAM_INT || param->type == WEIR_PARAM_REAL ||
         param->type == WEIR_PARAM_REALS) &&
        (param->min != 0 || param->max != 0))
        return arena_printf(memory, "%s%s", weir_param_range(param).text,
                            param->automatic ? ", or auto" : "");
    return NULL;
}

/* NULL where the default only means "not given". */
static const char *describe_default(arena *memory, const weir_descriptor *owner,
                                    const weir_param *param)
{
    const char *defaults =
        owner->defaults ? owner->defaults : arena_new(memory, 1, owner->options_size);
    const void *field = defaults + param->offset;
    double number;
    switch (param->type) {
    case WEIR_PARAM_BOOL:
        return *(const bool *)field != param->inverted ? "true" : NULL;
    case WEIR_PARAM_CHOICE:
        return param->choices[*(const int *)field];
    case WEIR_PARAM_TEXT:
        return *(const char *const *)field;
    case WEIR_PARAM_SEED:
        return arena_printf(memory, "%" PRIu64, *(const uint64_t *)field);
    case WEIR_PARAM_INT:
        number = (double)*(const int64_t *)field;
        break;
    case WEIR_PARAM_DURATION:
        number = (double)*(const int64_t *)field / 1e9;
        break;
    case WEIR_PARAM_REAL:
        number = *(const double *)field;
        break;
    default:
        return NULL;
    }
    if (!weir_param_allows(param, number))
        return NULL;
    return arena_printf(memory, "%s%s", spell_number(number).text,
                        param->type == WEIR_PARAM_DURATION ? "s" : "");
}

const char *describe_param(arena *memory, const weir_descriptor *owner, const weir_param *param)
{
    const char *limits = describe_limits(memory, param);
    const char *fallback =
        param->required || !owner ? NULL : describe_default(memory, owner, param);
    const char *presence = param->required ? "required" : NULL;
    if (fallback && *fallback)
        presence = arena_printf(memory, "default %s", fallback);
    if (!limits && !presence)
        return param->help;
    return arena_printf(memory, "%s (%s%s%s)", param->help, limits ? limits : "",
                        limits && presence ? "; " : "", presence ? presence : "");
}

enum {
    MEANING_COLUMN = 26,
    LINE_WIDTH = 100
};

static void print_wrapped(int margin, int column, const char *words)
{
    while (*words) {
        int length = (int)strcspn(words, " \n");
        if (column > margin && column + 1 + length > LINE_WIDTH)
            column = printf("\n") - 1;
        int gap = column < margin ? margin - column : column > 0;
        column += printf("%*s%.*s", gap, "", length, words);
        words += length;
        words += strspn(words, " \n");
    }
    putchar('\n');
}

void print_entry(int indent, const char *term, const char *meaning)
{
    print_wrapped(MEANING_COLUMN, printf("%*s%s ", indent, "", term), meaning);
}

static const char purpose[] = "benchmarks for approximate aggregates over data streams";
static const char exit_statuses[] =
    "0: done. 1: the answer is no (diff, verify, advise). 2: an error.";

void print_overview(void)
{
    printf("weir: %s\n\nUsage: weir COMMAND [ARGUMENT]...\n\n", purpose);
    for (const weir_descriptor *const *entry = command_registry.entries; *entry; entry++)
        print_entry(2, (*entry)->name, (*entry)->help);
    printf("\nExample:\n  weir run examples/first\n\n`weir COMMAND --help` says more. Exit %s\n",
           exit_statuses);
}

void print_command_help(arena *memory, const command *chosen)
{
    const weir_descriptor *descriptor = &chosen->descriptor;
    printf("weir %s: %s\n\nUsage: weir %s %s\n\n", descriptor->name, descriptor->help,
           descriptor->name, chosen->usage);
    if (chosen->details) {
        print_wrapped(0, 0, chosen->details);
        putchar('\n');
    }
    for (const weir_param *param = descriptor->params; param && param->name; param++)
        print_entry(2, option_synopsis(memory, chosen, param),
                    describe_param(memory, descriptor, param));
    printf("%sExample:\n  ", descriptor->params ? "\n" : "");
    for (const char *at = chosen->example; *at; at++)
        if (*at != '\n' || at[1])
            printf("%c%s", *at, *at == '\n' ? "  " : "");
    putchar('\n');
}

/* One or more lines that roff takes as text. */
static void print_roff(const char *words)
{
    for (const char *at = words; *at; at++) {
        if ((at == words || at[-1] == '\n') && *at == '.')
            fputs("\\&", stdout);
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                             : *at == '`'  ? "\\(ga"
                                           : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
    if (!string_ends_with(words, "\n"))
        putchar('\n');
}

static void print_manual_section(arena *memory, const command *each)
{
    const weir_descriptor *descriptor = &each->descriptor;
    puts(".SS");
    print_roff(arena_printf(memory, "weir %s %s", descriptor->name, each->usage));
    print_roff(arena_printf(memory, "%c%s.", *descriptor->help & ~0x20, descriptor->help + 1));
    if (each->details)
        print_roff(each->details);
    for (const weir_param *param = descriptor->params; param && param->name; param++) {
        puts(".TP\n.B");
        print_roff(option_synopsis(memory, each, param));
        print_roff(describe_param(memory, descriptor, param));
    }
    puts(".PP\n.EX");
    print_roff(each->example);
    puts(".EE");
}

void print_manual_page(arena *memory)
{
    printf(".TH WEIR 1 \"\" \"weir %s\"\n.SH NAME\nweir \\- %s\n.SH COMMANDS\n", WEIR_VERSION,
           purpose);
    for (const weir_descriptor *const *entry = command_registry.entries; *entry; entry++)
        print_manual_section(memory, (const command *)*entry);
    printf(".SH EXIT STATUS\n%s\n.SH ENVIRONMENT\n"
           ".TP\n.B WEIR_PYTHON\nthe Python that runs plug-ins; by default python3\n"
           ".TP\n.B WEIR_PROGRESS\nlines: print a run's progress as lines, for a program to read\n"
           ".TP\n.B WEIR_KERNEL\nportable, avx2 or avx512; by default the best that the processor "
           "runs.\n"
           ".TP\n.B TMPDIR\nWhere streams are spooled.\n"
           ".SH SEE ALSO\nThe manual, in share/doc/weir under the installation's prefix.\n",
           exit_statuses);
}

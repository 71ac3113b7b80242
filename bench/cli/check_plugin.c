#include "cli/command.h"
#include "config/yaml.h"
#include "plugins/contract.h"

#include <stdio.h>

typedef struct {
    size_t checks, failures;
} score;

static void run_contract(const contract_check *checks, const adapter_options *options,
                         const char *query, score *total)
{
    static const char *const verdicts[] = {"ok", "note", "FAILED"};
    const adapter *owner = options->owner;
    printf("%s %s%s%s\n", owner->registry->name, owner->descriptor.name, *query ? ", on " : "",
           query);
    for (const contract_check *check = checks; check->name; check++) {
        fflush(stdout);
        arena memory = {0};
        examination exam = {.options = options, .query = query, .memory = &memory};
        verdict found = check->run(&exam);
        printf("  %-6s  %s%s%s\n", verdicts[found], check->name, *exam.error.message ? ": " : "",
               exam.error.message);
        total->checks++;
        total->failures += found == VERDICT_FAILED;
        arena_free(&memory);
    }
}

static void check_component(const adapter_options *options, score *total)
{
    static const char *const window_queries[] = {"sum", "count", "avg", "quantile", NULL};
    static const char *const sketch_queries[] = {"f0", "count", "sum", "f2", "fk", "rarity", NULL};
    const weir_plugin *table = &options->owner->table;
    if (table->shed) {
        run_contract(shedder_contract, options, "", total);
        return;
    }
    const contract_check *checks = table->update     ? sketch_contract
                                   : table->interval ? bound_contract
                                                     : method_contract;
    for (const char *const *query = table->update ? sketch_queries : window_queries; *query;
         query++) {
        if (!adapter_serves(options->owner, *query))
            continue;
        run_contract(checks, options, *query, total);
        /* One that names no query was most likely written for the first. */
        if (!table->queries)
            break;
    }
}

static bool check_named(arena *memory, const char *words, score *total, failure *why)
{
    const config_node *node = config_parse(memory, words, words, strlen(words), why);
    const config_node *type = node && node->shape == CONFIG_MAP ? config_find(node, "type") : node;
    if (!node)
        return false;
    suggestion mend = {.wrong = type ? type->text : ""};
    for (const adapter *each = adapters(); each; each = each->next) {
        suggestion_offer(&mend, each->descriptor.name);
        if (!string_equal(each->descriptor.name, mend.wrong))
            continue;
        component chosen;
        if (!config_component(memory, node, each->registry, &chosen, why))
            return false;
        check_component(chosen.options, total);
        return true;
    }
    return fail(why, "the plug-in defines no '%s'; %s", mend.wrong, suggestion_text(&mend));
}

static outcome check_plugin(const invocation *call, failure *why)
{
    score total = {0};
    bool ok = plugins_load_file(call->operands[0], why);
    for (size_t i = 1; ok && i < call->operand_count; i++)
        ok = check_named(call->memory, call->operands[i], &total, why);
    for (const adapter *each = adapters(); ok && each && call->operand_count == 1;
         each = each->next)
        ok = check_named(call->memory, each->descriptor.name, &total, why);
    if (!ok)
        return OUTCOME_ERROR;
    printf("%zu of %zu checks failed\n", total.failures, total.checks);
    return total.failures ? OUTCOME_NO : OUTCOME_DONE;
}

const command check_plugin_command = {
    .descriptor = {.name = "check-plugin",
                   .help = "test a plug-in's components against the contract of the built-in ones"},
    .usage = "FILE [COMPONENT]...",
    .details =
        "Checks empty input, repeatable seeds, exactness at rate 1 and the stated bound, and "
        "exits 1 if a check fails. A COMPONENT is written as in a config; by default each is "
        "checked with its default parameters.",
    .example =
        "weir check-plugin smooth.py\nweir check-plugin smooth.py '{type: smooth, weight: 0.9}'",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = check_plugin,
};

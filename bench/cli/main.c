#include "cli/arguments.h"
#include "cli/describe.h"
#include "internal/kernel.h"
#include "util/process.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool check_kernel(failure *why)
{
    const char *wanted = getenv("WEIR_KERNEL");
    if (!wanted || !*wanted || string_equal(wanted, weir_kernel_name(weir_kernel_select())))
        return true;
    suggestion mend = {.wrong = ""};
    for (weir_kernel kernel = WEIR_KERNEL_PORTABLE; kernel <= weir_kernel_best(); kernel++)
        suggestion_offer(&mend, weir_kernel_name(kernel));
    return fail(why, "WEIR_KERNEL is '%s', which this processor does not run; %s", wanted,
                suggestion_text(&mend));
}

static bool asks_for_help(char **arguments)
{
    for (; *arguments && !string_equal(*arguments, "--"); arguments++)
        if (string_equal(*arguments, "--help") || string_equal(*arguments, "-h"))
            return true;
    return false;
}

/* Prints the help of each command whose name is, or starts with, that word. */
static bool print_help_on(arena *memory, const char *word)
{
    size_t printed = 0;
    for (const weir_descriptor *const *entry = command_registry.entries; *entry; entry++) {
        if (!string_starts_with(arena_printf(memory, "%s ", (*entry)->name),
                                arena_printf(memory, "%s ", word)))
            continue;
        if (printed++)
            putchar('\n');
        print_command_help(memory, (const command *)*entry);
    }
    return printed > 0;
}

static const char *command_line(arena *memory, char **arguments)
{
    text line = {0};
    text_add(&line, "weir");
    for (; *arguments; arguments++) {
        text_add(&line, " ");
        text_add_shell_word(&line, *arguments);
    }
    const char *kept = arena_printf(memory, "%s", line.bytes);
    free(line.bytes);
    return kept;
}

/* A name may be two words. */
static const char *command_name(arena *memory, char **arguments)
{
    const char *first = arena_printf(memory, "%s ", arguments[0]);
    for (const weir_descriptor *const *entry = command_registry.entries; *entry; entry++)
        if (arguments[1] && arguments[1][0] != '-' && string_starts_with((*entry)->name, first))
            return arena_printf(memory, "%s%s", first, arguments[1]);
    return arguments[0];
}

static outcome dispatch(arena *memory, char **arguments, size_t count, failure *why)
{
    if (count == 1 && string_equal(arguments[0], "--version")) {
        printf("weir %s\n", weir_version());
        return OUTCOME_DONE;
    }
    bool helping = !count || asks_for_help(arguments) || string_equal(arguments[0], "help");
    if (count && string_equal(arguments[0], "help")) {
        arguments++;
        count--;
    }
    if (helping && (!count || arguments[0][0] == '-')) {
        print_overview();
        return OUTCOME_DONE;
    }
    const char *name = command_name(memory, arguments);
    if (helping && print_help_on(memory, name))
        return OUTCOME_DONE;

    const config_node *typed = config_scalar(memory, "", name);
    const command *chosen = (const command *)config_choose(typed, &command_registry, why);
    size_t words = name == arguments[0] ? 1 : 2;
    invocation call = {.line = command_line(memory, arguments), .memory = memory};
    if (!chosen || !check_kernel(why) ||
        !arguments_read(chosen, arguments + words, count - words, &call, why))
        return OUTCOME_ERROR;
    return chosen->run(&call, why);
}

int main(int count, char **arguments)
{
    gsl_set_error_handler_off();
    /* A limit on file size is then an error of the write, with a message. */
    signal(SIGXFSZ, SIG_IGN);

    arena memory = {0};
    failure why = {""};
    outcome status = dispatch(&memory, arguments + 1, (size_t)count - 1, &why);
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != OUTCOME_ERROR) {
        failure_set(&why, "standard output: %s", errno ? strerror(errno) : "a write failed");
        status = OUTCOME_ERROR;
    }
    if (status == OUTCOME_ERROR)
        say_note("%s", why.message);
    arena_free(&memory);
    return (int)status;
}

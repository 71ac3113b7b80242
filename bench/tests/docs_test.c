/* The manual's examples run, and what is generated is current. */
#include "cli/command.h"
#include "tests/program.h"

#include <glob.h>
#include <stdio.h>

/* Calls `check` with each fenced block of that language, and returns how many there are. */
static size_t each_block(const char *pages, const char *language, void (*check)(const char *block))
{
    glob_t found;
    ck_assert_int_eq(glob(project_path(pages), GLOB_BRACE, NULL, &found), 0);
    arena memory = {0};
    const char *fence = arena_printf(&memory, "\n```%s\n", language);
    size_t blocks = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        for (const char *at = read_file(found.gl_pathv[i]); (at = strstr(at, fence)); blocks++) {
            at += strlen(fence);
            check(arena_printf(&memory, "%.*s\n", (int)(strstr(at, "\n```") - at), at));
        }
    }
    arena_free(&memory);
    globfree(&found);
    return blocks;
}

static void plan_if_whole(const char *block)
{
    if (!string_starts_with(block, "kind:") && !string_starts_with(block, "{kind:"))
        return;
    write_file("example.yaml", block);
    shell_ok("weir plan example.yaml || { cat example.yaml; false; }");
}

START_TEST(every_config_in_the_manual_is_valid)
{
    ck_assert_uint_gt(each_block("{README,docs/*}.md", "yaml", plan_if_whole), 5);
}
END_TEST

START_TEST(every_shipped_config_is_valid)
{
    shell_ok("for config in $(grep -L '^# needs ' \"$PROJECT\"/configs/*/*.yaml); do"
             " weir plan \"$config\" --quick && weir plan \"$config\" || exit; done");
}
END_TEST

static void run_script(const char *block)
{
    write_file("example.sh", block);
    shell_ok("sh -e example.sh || { cat example.sh; false; }");
}

START_TEST(the_tutorial_runs)
{
    ck_assert_uint_gt(each_block("docs/tutorial.md", "sh", run_script), 3);
    shell_ok("test -s plots/orders/error.png");
}
END_TEST

START_TEST(every_link_leads_somewhere)
{
    shell_ok("cd \"$PROJECT\" && for page in README.md */*.md; do"
             " for target in $(grep -oE '\\]\\([^)#:]+[)#]' $page | sed 's/^..//; s/.$//'); do"
             " test -e $(dirname $page)/$target || { echo $page: $target; exit 1; }; done; done");
}
END_TEST

START_TEST(the_reference_page_is_current)
{
    shell_ok("weir list reference | diff - \"$PROJECT/docs/reference.md\" || { echo run make docs; "
             "false; }");
}
END_TEST

START_TEST(every_command_has_help_with_an_example)
{
    for (const weir_descriptor *const *entry = command_registry.entries; *entry; entry++) {
        const char *example = strstr(shell_ok("weir %s --help", (*entry)->name), "\nExample:\n");
        char call[64];
        snprintf(call, sizeof call, "weir %s", (*entry)->name);
        ck_assert_msg(example && strstr(example, call), "%s has no example", call);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(every_config_in_the_manual_is_valid, every_shipped_config_is_valid, the_tutorial_runs,
              every_link_leads_somewhere, the_reference_page_is_current,
              every_command_has_help_with_an_example);
}

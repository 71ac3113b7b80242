/* The shipped configs are valid, links lead somewhere, and what is generated is current. */
#include "cli/command.h"
#include "tests/program.h"

#include <stdio.h>

START_TEST(every_shipped_config_is_valid)
{
    shell_ok("for config in $(grep -L '^# needs ' \"$PROJECT\"/configs/*/*.yaml); do"
             " weir plan \"$config\" --quick && weir plan \"$config\" || exit; done");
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
    ADD_TESTS(every_shipped_config_is_valid, every_link_leads_somewhere,
              the_reference_page_is_current, every_command_has_help_with_an_example);
}

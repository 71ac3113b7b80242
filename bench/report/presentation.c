#include "report/presentation.h"

#include "report/analysis/findings.h"
#include "report/exhibits.h"

#include <errno.h>

enum {
    HEADLINE_ROWS = 40
};

static bool check_specs(subject *topic, spec_list list, failure *why)
{
    for (size_t i = 0; i < list.count; i++)
        if (!list.items[i].lenient &&
            !spec_resolve(&topic->memory, &topic->meaning, &list.items[i], why))
            return false;
    return true;
}

bool presentation_check(const struct config_node *config, const result *planned, failure *why)
{
    subject topic;
    exhibits all;
    bool valid = subject_open(&topic, planned, why) && subject_present(&topic, config, why) &&
                 exhibits_read(&topic.memory, &topic, &all, why) &&
                 check_specs(&topic, all.figures, why) && check_specs(&topic, all.tables, why);
    subject_close(&topic);
    return valid;
}

bool presentation_draw(const result *from, const char *folder, size_t threads, failure *why)
{
    subject topic;
    exhibits all;
    bool drawn = subject_open(&topic, from, why) && subject_present(&topic, NULL, why) &&
                 exhibits_read(&topic.memory, &topic, &all, why) &&
                 exhibits_write(&topic, all.figures, all.tables,
                                &(destination){.folder = folder, .threads = threads}, why);
    subject_close(&topic);
    return drawn;
}

bool presentation_headline(const result *from, FILE *out, failure *why)
{
    subject topic;
    exhibits all;
    bool opened = subject_open(&topic, from, why) && subject_present(&topic, NULL, why) &&
                  exhibits_read(&topic.memory, &topic, &all, why);
    if (opened) {
        exhibits_print_headline(&topic, all.headline, SHEET_TEXT, HEADLINE_ROWS, out);
        /* A reader that has seen enough, such as `head`, is no fault. */
        if ((fflush(out) != 0 || ferror(out)) && errno == EPIPE)
            clearerr(out);
        findings found = {0};
        findings_warn(&topic.memory, &topic, &found);
        for (warning_cause cause = 0; cause < CAUSES; cause++)
            for (size_t i = 0; i < found.warnings[cause].count; i++)
                (cause == CAUSE_DISAGREEMENT ? say_note
                                             : say_warning)("%s", found.warnings[cause].items[i]);
        opened = subject_is_whole(&topic, why);
    }
    subject_close(&topic);
    return opened;
}

#include "report/presentation.h"

#include "report/analysis/trust.h"
#include "report/exhibits.h"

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
    bool valid = subject_open(&topic, planned, config, why) &&
                 exhibits_read(&topic.memory, &topic, &all, why) &&
                 check_specs(&topic, all.figures, why) && check_specs(&topic, all.tables, why);
    subject_close(&topic);
    return valid;
}

bool presentation_draw(const result *from, const char *folder, size_t threads, failure *why)
{
    subject topic;
    exhibits all;
    bool drawn = subject_open(&topic, from, NULL, why) &&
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
    bool opened =
        subject_open(&topic, from, NULL, why) && exhibits_read(&topic.memory, &topic, &all, why);
    if (opened) {
        exhibits_print_headline(&topic, all.headline, SHEET_TEXT, HEADLINE_ROWS, out);
        fflush(out);
        size_t tested;
        name_list warnings = trust_warnings(&topic.memory, &topic, &tested);
        for (size_t i = 0; i < warnings.count; i++)
            say_warning("%s", warnings.items[i]);
    }
    subject_close(&topic);
    return opened;
}

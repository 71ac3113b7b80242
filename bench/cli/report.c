#include "report/report.h"
#include "cli/command.h"

#include <signal.h>

typedef struct {
    const char *output;
    int64_t jobs;
} report_options;

static const weir_param params[] = {
    {"output", WEIR_PARAM_TEXT, offsetof(report_options, output), .required = true,
     .help = "the folder for index.html"},
    JOBS_OPTION(report_options),
    {0},
};

static outcome write_report(const invocation *call, failure *why)
{
    const report_options *options = call->options;
    signal(SIGPIPE, SIG_IGN);
    const char *path =
        arena_printf(call->memory, "%s/index.html", *options->output ? options->output : ".");
    name_list files = {(const char **)call->operands, call->operand_count};
    if (!report_write(files, path, thread_count(options->jobs), why))
        return OUTCOME_ERROR;
    say_note("the report is %s", path);
    return OUTCOME_DONE;
}

const command report_command = {
    .descriptor = {"report", "write one web page on one or more results", params,
                   sizeof(report_options), NULL},
    .usage = "FILE.h5... -o DIR",
    .details = "DIR/index.html needs no other file. It opens with what the results show together. "
               "Then each has a card: a figure and a sentence, with its other figures, tables, "
               "published numbers and config folded away.",
    .example = "weir report results/*.h5 -o plots",
    .short_options = "o=output j=jobs",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = write_report,
};

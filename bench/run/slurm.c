#include "run/slurm.h"

#include "run/produce.h"
#include "run/sbatch_options.h"
#include "util/files.h"
#include "util/identity.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const slurm_order *order;
    const char *folder; /* absolute; for the shards and Slurm's logs */
    arena memory;
    sbatch_options options;
} submission;

static const char *quote(submission *self, const char *word)
{
    text quoted = {0};
    text_add_shell_word(&quoted, word);
    return arena_keep(&self->memory, quoted.bytes);
}

static const char *shard_path(submission *self, size_t index)
{
    return arena_printf(&self->memory, "%s/%zu-of-%zu.h5", self->folder, index,
                        self->order->shards);
}

/* As --array takes them: "0-3,7". */
static const char *list_missing(submission *self, const result *described, size_t *count)
{
    size_t shards = self->order->shards, run_start = 0;
    text list = {0};
    result wanted = {0}, found = {0};
    result_copy_attributes(&wanted, described);
    text_add(&list, "");
    for (size_t i = 0; i <= shards; i++) {
        result_set(&wanted, "shard", arena_printf(&self->memory, "%zu/%zu", i, shards));
        if (i < shards &&
            (self->order->force ||
             !output_is_current(shard_path(self, i), self->order->kind, &wanted, &found)))
            continue;
        result_free(&found);
        if (run_start < i)
            text_printf(&list, "%s%zu-%zu", list.length ? "," : "", run_start, i - 1);
        *count += i - run_start;
        run_start = i + 1;
    }
    result_free(&wanted);
    return arena_keep(&self->memory, list.bytes);
}

typedef struct {
    const char *name, *commands;
    const char *placement[2]; /* weir's own options, which follow the user's and so prevail */
    bool is_first, is_merge;
    const char *number, *cluster; /* once it is submitted; the second may be "" */
} job;

/* With --parsable it prints NUMBER or NUMBER;CLUSTER, though a site's wrapper may say more. */
static void read_job_number(arena *memory, const char *printed, job *submitted)
{
    for (const char *line = printed; *line;) {
        size_t digits = strspn(line, "0123456789"), length = strcspn(line, "\n");
        if (digits && (digits == length || line[digits] == ';')) {
            size_t rest = digits + (digits < length);
            submitted->number = arena_printf(memory, "%.*s", (int)digits, line);
            submitted->cluster = arena_printf(memory, "%.*s", (int)(length - rest), line + rest);
        }
        line += length + (line[length] != '\0');
    }
}

static bool submit(submission *self, job *wanted, failure *why)
{
    arena *memory = &self->memory;
    const char **arguments = arena_new(memory, self->options.count + 7, sizeof *arguments);
    size_t count = 0;
    arguments[count++] = "sbatch";
    arguments[count++] = "--parsable";
    arguments[count++] = arena_printf(memory, "--job-name=%s", wanted->name);
    arguments[count++] = arena_printf(memory, "--chdir=%s", self->folder);
    for (size_t i = 0; i < self->options.count; i++) {
        sbatch_word each = self->options.words[i];
        if (each.audience == FOR_BOTH ||
            (each.audience == FOR_FIRST ? wanted->is_first : wanted->is_merge))
            arguments[count++] = each.word;
    }
    memcpy(arguments + count, wanted->placement, sizeof wanted->placement);

    const char *script = arena_printf(memory, "#!/bin/sh\nset -e\ncd %s\nweir=%s\n%s",
                                      quote(self, arena_keep(memory, path_absolute("."))),
                                      quote(self, program_path(memory)), wanted->commands);
    process_output ran;
    if (!process_run(arguments, script, &ran, why))
        return false;
    read_job_number(memory, text_string(&ran.out), wanted);
    const char *complaint = text_string(&ran.err);
    if (!wanted->number)
        failure_set(why, "sbatch gave no job: %.*s",
                    (int)strlen(complaint) - string_ends_with(complaint, "\n"), complaint);
    else if (ran.status != 0) /* as after --wait */
        failure_set(why, "job %s failed; its log is in %s", wanted->number, self->folder);
    process_output_free(&ran);
    return wanted->number && ran.status == 0;
}

static const char *shard_commands(submission *self)
{
    const slurm_order *order = self->order;
    const char *threads = order->threads ? arena_printf(&self->memory, "%zu", order->threads)
                                         : "\"${SLURM_CPUS_PER_TASK:-1}\"";
    return arena_printf(&self->memory,
                        "exec \"$weir\" run --shard \"$SLURM_ARRAY_TASK_ID/%zu\" -j %s%s -o "
                        "%s/\"$SLURM_ARRAY_TASK_ID-of-%zu.h5\" %s\n",
                        order->shards, threads, order->force ? " --force" : "",
                        quote(self, self->folder), order->shards, order->run);
}

/* The merge starts even if a shard fails, and then names it. Running the config again only draws,
 * since the merged result is up to date. */
static const char *merge_commands(submission *self)
{
    const slurm_order *order = self->order;
    const char *output = quote(self, order->output);
    const char *plots = order->plots
                            ? arena_printf(&self->memory, "--plots %s", quote(self, order->plots))
                            : "--no-plots";
    return arena_printf(
        &self->memory,
        "\"$weir\" merge -o %s %s/*-of-%zu.h5\nexec \"$weir\" run -j 1 -o %s %s %s\n", output,
        quote(self, self->folder), order->shards, output, plots, order->run);
}

static bool submit_jobs(submission *self, const result *described, failure *why)
{
    arena *memory = &self->memory;
    const slurm_order *order = self->order;
    size_t missing = 0, throttle = order->throttle ? order->throttle : self->options.throttle;
    const char *indices = list_missing(self, described, &missing);
    if (missing < order->shards)
        say_note("reused %zu of %zu shards", order->shards - missing, order->shards);
    job array = {"weir", shard_commands(self), .is_first = true};
    job merge = {"weir-merge", merge_commands(self), .is_first = !missing, .is_merge = true};
    if (missing) {
        array.placement[0] = throttle ? arena_printf(memory, "--array=%s%%%zu", indices, throttle)
                                      : arena_printf(memory, "--array=%s", indices);
        if (!submit(self, &array, why))
            return false;
        printf("job %s computes %zu of %zu shards\n", array.number, missing, order->shards);
        fflush(stdout);
        merge.placement[0] = arena_printf(memory, "--dependency=afterany:%s", array.number);
        /* Of several clusters sbatch picks one, and a job can wait only for one of its own. */
        if (*array.cluster)
            merge.placement[1] = arena_printf(memory, "--clusters=%s", array.cluster);
    }
    if (!submit(self, &merge, why))
        return missing && !merge.number
                   ? fail(why, "%s; when job %s has ended, give this command again to merge",
                          why->message, array.number)
                   : false;
    printf("job %s merges them into %s; the logs are in %s\n", merge.number, order->output,
           self->folder);
    return true;
}

bool slurm_submit(const slurm_order *order, const result *described, failure *why)
{
    submission self = {.order = order};
    self.folder = arena_keep(&self.memory,
                             path_absolute(arena_printf(&self.memory, "%s.shards", order->output)));
    /* It would make an array of the merge too. */
    unsetenv("SBATCH_ARRAY_INX");
    bool submitted = sbatch_options_read(&self.memory, order->options, order->option_count,
                                         order->shards, &self.options, why) &&
                     folder_make(self.folder, why) && submit_jobs(&self, described, why);
    arena_free(&self.memory);
    return submitted;
}

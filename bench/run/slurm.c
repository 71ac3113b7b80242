#include "run/slurm.h"

#include "run/produce.h"
#include "util/files.h"
#include "util/identity.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const slurm_order *order;
    const char *folder; /* absolute; for the shards and Slurm's logs */
    arena memory;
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
            (self->order->force || !output_is_current(shard_path(self, i), &wanted, &found)))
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

/* `placement` may be NULL. Returns the job's number. */
static const char *submit(submission *self, const char *name, const char *placement,
                          const char *commands, failure *why)
{
    arena *memory = &self->memory;
    const char **arguments = arena_new(memory, self->order->option_count + 6, sizeof *arguments);
    size_t count = 0;
    arguments[count++] = "sbatch";
    arguments[count++] = "--parsable";
    arguments[count++] = arena_printf(memory, "--job-name=%s", name);
    arguments[count++] = arena_printf(memory, "--chdir=%s", self->folder);
    for (size_t i = 0; i < self->order->option_count; i++)
        arguments[count++] = self->order->options[i];
    arguments[count] = placement;

    const char *script = arena_printf(memory, "#!/bin/sh\nset -e\ncd %s\nweir=%s\n%s",
                                      quote(self, arena_keep(memory, path_absolute("."))),
                                      quote(self, program_path(memory)), commands);
    process_output ran;
    if (!process_run(arguments, script, &ran, why))
        return NULL;
    const char *printed = text_string(&ran.out), *complaint = text_string(&ran.err), *job = NULL;
    if (ran.status == 0 && strspn(printed, "0123456789"))
        job = arena_printf(memory, "%.*s", (int)strspn(printed, "0123456789"), printed);
    else
        failure_set(why, "sbatch gave no job: %.*s",
                    (int)strlen(complaint) - string_ends_with(complaint, "\n"), complaint);
    process_output_free(&ran);
    return job;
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
    size_t missing = 0, shards = self->order->shards;
    const char *indices = list_missing(self, described, &missing), *dependency = NULL;
    if (missing < shards)
        say_note("reused %zu of %zu shards", shards - missing, shards);
    if (missing) {
        const char *array = submit(self, "weir", arena_printf(memory, "--array=%s", indices),
                                   shard_commands(self), why);
        if (!array)
            return false;
        printf("job %s computes %zu of %zu shards\n", array, missing, shards);
        dependency = arena_printf(memory, "--dependency=afterany:%s", array);
    }
    const char *merge = submit(self, "weir-merge", dependency, merge_commands(self), why);
    if (merge)
        printf("job %s merges them into %s; the logs are in %s\n", merge, self->order->output,
               self->folder);
    return merge != NULL;
}

bool slurm_submit(const slurm_order *order, const result *described, failure *why)
{
    submission self = {.order = order};
    self.folder = arena_keep(&self.memory,
                             path_absolute(arena_printf(&self.memory, "%s.shards", order->output)));
    bool submitted = folder_make(self.folder, why) && submit_jobs(&self, described, why);
    arena_free(&self.memory);
    return submitted;
}

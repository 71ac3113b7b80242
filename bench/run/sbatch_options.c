/* sbatch reads its options with getopt_long, so a long one may be cut short and short ones may be
 * joined. The options are those of its manual page, as of Slurm 22.05; any other goes to both jobs.
 */
#include "run/sbatch_options.h"

#include "util/text.h"

#include <string.h>

typedef enum {
    PASS,
    PASS_TO_FIRST,
    PASS_TO_MERGE,
    DROP, /* weir reads the job's number from what sbatch prints */
    READ_ARRAY,
    REFUSE
} treatment;

typedef struct {
    const char *name;
    size_t shortest; /* the least of its name that no other option starts with */
    char letter;
    bool takes_value;
    treatment how;
} known_option;

/* Those that need care, and all that take no separate value. */
static const known_option known[] = {
    {"array", 2, 'a', true, READ_ARRAY},
    {"dependency", 3, 'd', true, PASS_TO_FIRST},
    {"hold", 2, 'H', false, PASS_TO_FIRST},
    {"wait", 4, 'W', false, PASS_TO_MERGE},
    {"quiet", 2, 'Q', false, DROP},
    {"wrap", 2, 0, true, REFUSE},
    {"test-only", 2, 0, false, REFUSE},
    {"help", 2, 'h', false, REFUSE},
    {"usage", 3, 0, false, REFUSE},
    {"version", 4, 'V', false, REFUSE},
    {"contiguous", 5, 0, false, PASS},
    {"exclusive", 6, 0, false, PASS},
    {"get-user-env", 2, 0, false, PASS},
    {"ignore-pbs", 2, 0, false, PASS},
    {"nice", 2, 0, false, PASS},
    {"no-kill", 4, 'k', false, PASS},
    {"no-requeue", 4, 0, false, PASS},
    {"overcommit", 5, 'O', false, PASS},
    {"oversubscribe", 5, 's', false, PASS},
    {"parsable", 4, 0, false, PASS},
    {"propagate", 4, 0, false, PASS},
    {"reboot", 3, 0, false, PASS},
    {"requeue", 3, 0, false, PASS},
    {"spread-job", 2, 0, false, PASS},
    {"use-min-nodes", 3, 0, false, PASS},
    {"verbose", 4, 'v', false, PASS},
};
static const known_option any_other = {"", 0, 0, true, PASS};

typedef struct {
    arena *memory;
    char *const *next, *const *end;
    size_t shards;
    sbatch_options *sorted;
} sorting;

static bool read_array(sorting *self, const char *indices, failure *why)
{
    const char *whole = arena_printf(self->memory, "0-%zu", self->shards - 1);
    const char *rest = string_starts_with(indices, whole) ? indices + strlen(whole) : "?";
    uint64_t throttle = 0;
    if (*rest && (*rest != '%' || !parse_unsigned(rest + 1, &throttle)))
        return fail(why,
                    "--array=%s: weir chooses the array's tasks, %s, by itself; --throttle N runs "
                    "at most N of them at once",
                    indices, whole);
    self->sorted->throttle = throttle;
    return true;
}

/* `joined` is a value within the option's own word, or NULL. */
static bool sort_option(sorting *self, const known_option *option, const char *word,
                        const char *joined, failure *why)
{
    /* An option of a later Slurm or of a site's plug-in may take no value. */
    bool takes_next = option->takes_value && !joined && self->next < self->end &&
                      (option != &any_other || **self->next != '-');
    const char *value = takes_next ? *self->next++ : NULL;
    if (option->how == REFUSE)
        return fail(why, "%s: with it sbatch would not submit weir's jobs; leave it out", word);
    if (option->how == READ_ARRAY)
        return read_array(self, joined ? joined : value ? value : "", why);
    sbatch_audience audience = option->how == PASS_TO_FIRST   ? FOR_FIRST
                               : option->how == PASS_TO_MERGE ? FOR_MERGE
                                                              : FOR_BOTH;
    sbatch_options *sorted = self->sorted;
    if (option->how != DROP)
        sorted->words[sorted->count++] = (sbatch_word){word, audience};
    if (value)
        sorted->words[sorted->count++] = (sbatch_word){value, audience};
    return true;
}

static bool sort_long(sorting *self, const char *word, failure *why)
{
    size_t length = strcspn(word + 2, "=");
    const known_option *option = &any_other;
    for (size_t i = 0; i < LENGTH(known); i++)
        if (length >= known[i].shortest && strncmp(known[i].name, word + 2, length) == 0)
            option = &known[i];
    return sort_option(self, option, word, word[2 + length] ? word + 3 + length : NULL, why);
}

static bool sort_letters(sorting *self, const char *letters, failure *why)
{
    for (; *letters; letters++) {
        const known_option *option = &any_other;
        for (size_t i = 0; i < LENGTH(known); i++)
            if (known[i].letter == *letters)
                option = &known[i];
        if (option->takes_value || *letters == 'k') /* as in -koff */
            return sort_option(self, option, arena_printf(self->memory, "-%s", letters),
                               letters[1] ? letters + 1 : NULL, why);
        if (!sort_option(self, option, arena_printf(self->memory, "-%c", *letters), NULL, why))
            return false;
    }
    return true;
}

bool sbatch_options_read(arena *memory, char *const *given, size_t count, size_t shards,
                         sbatch_options *sorted, failure *why)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i++)
        most += strlen(given[i]) + 1;
    *sorted = (sbatch_options){.words = arena_new(memory, most, sizeof *sorted->words)};
    sorting self = {memory, given, given + count, shards, sorted};
    while (self.next < self.end) {
        const char *word = *self.next++;
        if (word[0] != '-' || !word[1] || string_equal(word, "--"))
            return fail(why,
                        "%s: sbatch would take it for a script, in place of weir's; overrides go "
                        "before --, and only options after it",
                        word);
        if (!(word[1] == '-' ? sort_long(&self, word, why) : sort_letters(&self, word + 1, why)))
            return false;
    }
    return true;
}

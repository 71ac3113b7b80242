#include "run/merge.h"

#include "run/output.h"

#include <stdlib.h>

typedef struct {
    arena memory;
    const char *first_path;
    result first; /* its attributes */
    size_t shards;
    const char **paths; /* by shard */
} shard_set;

static const char *what_differs(const result *a, const result *b)
{
    if (!string_equal(result_get(a, "build"), result_get(b, "build")))
        return "build of weir";
    if (!string_equal(result_get(a, "plugins"), result_get(b, "plugins")))
        return "plug-in";
    return string_equal(result_get(a, "inputs"), result_get(b, "inputs")) ? "config" : "input";
}

static bool enrol(shard_set *set, const char *path, const result *described, failure *why)
{
    shard share;
    if (!shard_parse(result_get(described, "shard"), &share) || !share.count)
        return fail(why, "%s: a whole result, not a shard", path);
    if (!set->paths) {
        set->first_path = path;
        result_copy_attributes(&set->first, described);
        set->shards = share.count;
        set->paths = arena_new(&set->memory, share.count, sizeof *set->paths);
    }
    if (!string_equal(result_get(described, "fingerprint"), result_get(&set->first, "fingerprint")))
        return fail(why, "%s: shard %zu/%zu is from another experiment than %s: its %s differs",
                    path, share.index, share.count, set->first_path,
                    what_differs(described, &set->first));
    if (share.count != set->shards)
        return fail(why, "%s: shard %zu/%zu is from another split than %s, which is one of %zu",
                    path, share.index, share.count, set->first_path, set->shards);
    if (set->paths[share.index])
        return fail(why, "%s: shard %zu/%zu is given twice; %s is it too", path, share.index,
                    share.count, set->paths[share.index]);
    set->paths[share.index] = path;
    return true;
}

static bool check_complete(const shard_set *set, failure *why)
{
    text list = {0};
    size_t missing = 0;
    for (size_t i = 0; i < set->shards; i++)
        if (!set->paths[i])
            text_printf(&list, "%s%zu/%zu", missing++ ? ", " : "", i, set->shards);
    if (missing)
        failure_set(why, "missing shard%s: %s", missing > 1 ? "s" : "", list.bytes);
    free(list.bytes);
    return !missing;
}

static bool list_holdings(const shard_set *set, ledger *whole, failure *why)
{
    for (size_t i = 0; i < set->shards; i++) {
        result share;
        if (!result_open(set->paths[i], &share, why))
            return false;
        bool fits = ledger_read(whole, &share);
        result_free(&share);
        if (!fits)
            return fail(why,
                        "%s: it was changed, or its tables are not those of this weir; merge with "
                        "the one that made it",
                        set->paths[i]);
    }
    return true;
}

static bool join(shard_set *set, const char *output_path, failure *why)
{
    sweep_config config;
    grid cells;
    if (!sweep_config_recall(&set->memory, &set->first, set->first_path, &config, why) ||
        !grid_read(&set->memory, config.root, &cells, why))
        return false;
    ledger whole = ledger_start(&cells);
    output target = output_at(output_path, &whole, &set->first);
    bool joined = list_holdings(set, &whole, why) && output_lock(&target, why) &&
                  output_gather(&target, false, why);
    for (size_t i = 0; joined && i < set->shards; i++)
        joined = output_take(&target, set->paths[i], why);
    joined = joined &&
             (reuse_is_complete(target.missing) || fail(why, "the shards do not fit together")) &&
             output_publish(&target, NULL, why);
    output_close(&target);
    ledger_free(&whole);
    return joined;
}

bool shards_merge(char *const *paths, size_t count, const char *output_path, const char *command,
                  failure *why)
{
    shard_set set = {0};
    bool merged = output_check(output_path, why);
    for (size_t i = 0; merged && i < count; i++) {
        result described;
        merged = result_load_attributes(paths[i], &described, why) &&
                 enrol(&set, paths[i], &described, why);
        result_free(&described);
    }
    result_set(&set.first, "shard", "");
    result_set(&set.first, "command", command);
    merged = merged && check_complete(&set, why) && join(&set, output_path, why);
    result_free(&set.first);
    arena_free(&set.memory);
    return merged;
}

#include "sources/source.h"

#include "sources/pipeline/resolve.h"
#include "sources/pipeline/run.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

struct source {
    stream_plan plan;
    catalog *files;
    _Atomic bool is_shared; /* it has been opened more than once */
    pthread_mutex_t lock;   /* guards the rest */
    source_facts facts;
    size_t stagings;
    spool *staged;
    numbering generated_names; /* of the groups that were asked about */
};

struct source_reader {
    source *owner;
    spool_replay replay; /* if it has no tuples, `run` makes them in `rows` */
    stream_run *run;
    bool holds_staging;
    uint64_t next;
    frame *rows;
    const double **values;
    drift_walk rates;
};

static void release_source(void *item)
{
    source *self = item;
    spool_destroy(self->staged);
    numbering_free(&self->generated_names);
    pthread_mutex_destroy(&self->lock);
}

source *source_open(catalog *files, const config_node *config, const config_node *drift,
                    const source_request *request, failure *why)
{
    catalog_entry *place = catalog_find(files, config, drift, request);
    source *self = place->item;
    if (self) {
        self->is_shared = true;
    } else {
        self = arena_new(catalog_memory(files), 1, sizeof *self);
        self->files = files;
        if (!stream_plan_resolve(files, config, drift, request, &self->plan, why))
            return NULL;
        self->facts = self->plan.facts;
        pthread_mutex_init(&self->lock, NULL);
        *place = (catalog_entry){self, release_source};
    }
    catalog_note_source(files, &self->plan.facts, self->plan.digest);
    return self;
}

/* A request cannot tell, as a role that one query of a sweep leaves unused may serve another. */
bool source_check_plain_values(catalog *files, const config_node *config, failure *why)
{
    if (config_find(config, "key") || config_find(config, "features") ||
        config_find(config, "label"))
        catalog_warn(files, "this kind of experiment ignores the source's key, features and label");
    const config_node *weight = config_find(config, "weight");
    weight = weight ? weight : config_find_path(config, "generate.weights");
    return !weight ||
           config_fail(why, weight,
                       "this kind of experiment reads no weights; its queries take the value");
}

const source_facts *source_describe(const source *self)
{
    return &self->facts;
}

/* Makes a trial's whole stream, and spools it if `to` is not NULL. */
static bool run_through(const stream_plan *plan, int64_t trial, spool *to, stream_extent *extent,
                        failure *why)
{
    stream_run *run = stream_run_create(plan, trial, why);
    frame *rows = frame_create(&plan->shape, FRAME_ROWS);
    *extent = (stream_extent){0, INT64_MAX, INT64_MIN};
    bool made = run;
    while (made && (made = stream_run_next(run, rows, why)) && rows->count) {
        extent->tuples += rows->count;
        if (rows->time)
            widen_to_times(&extent->first_time, &extent->last_time, rows->time, rows->count);
        made = !to || spool_append(to, rows, why);
    }
    frame_destroy(rows);
    stream_run_destroy(run);
    return made;
}

static bool make_staged(source *self, failure *why)
{
    const stream_plan *plan = &self->plan;
    spool *staged = spool_create(&plan->shape, why);
    stream_extent extent;
    if (!staged || !run_through(plan, 0, staged, &extent, why) ||
        (!extent.tuples && !config_fail(why, plan->config, "the stream has no tuples"))) {
        spool_destroy(staged);
        return false;
    }
    self->staged = staged;
    if (self->facts.is_measured)
        return true;
    self->facts.is_measured = self->facts.tuples_exact = true;
    self->facts.tuples = extent.tuples;
    if (plan->shape.time) {
        self->facts.first_time = extent.first_time;
        self->facts.last_time = extent.last_time;
        self->facts.seconds = ((double)extent.last_time - (double)extent.first_time) / 1e9;
    }
    return true;
}

static void end_staging(source *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    if (--self->stagings == 0) {
        spool_destroy(self->staged);
        self->staged = NULL;
    }
    pthread_mutex_unlock(&self->lock);
}

/* Setups that share a stream, such as those of several windows, often follow one another. So the
 * last staging of such a stream lingers in the catalog, until the next begins. */
bool source_stage(source *self, failure *why)
{
    source *lingering = catalog_exchange(self->files, NULL);
    if (lingering == self)
        return true;
    end_staging(lingering);
    pthread_mutex_lock(&self->lock);
    bool ready = self->stagings || self->plan.is_plain || self->plan.generate.per_trial ||
                 make_staged(self, why);
    self->stagings += ready;
    pthread_mutex_unlock(&self->lock);
    return ready;
}

void source_unstage(source *self)
{
    end_staging(self->is_shared ? catalog_exchange(self->files, self) : self);
}

source_facts source_copy_facts(const source *self)
{
    pthread_mutex_t *lock = (pthread_mutex_t *)&self->lock;
    pthread_mutex_lock(lock);
    source_facts facts = self->facts;
    pthread_mutex_unlock(lock);
    return facts;
}

bool source_measure(const source *self, int64_t trial, stream_extent *extent, failure *why)
{
    source_facts facts = source_copy_facts(self);
    *extent = (stream_extent){facts.tuples, facts.first_time, facts.last_time};
    return facts.is_measured || run_through(&self->plan, trial, NULL, extent, why);
}

source_reader *source_read(source *self, int64_t trial, failure *why)
{
    const stream_plan *plan = &self->plan;
    source_reader *reader = memory_new(1, sizeof *reader);
    reader->owner = self;
    reader->rates = drift_walk_start(&plan->drift, stream_seed(plan, trial, SEED_DRIFT));
    reader->values = memory_new(plan->output_count, sizeof *reader->values);

    pthread_mutex_lock(&self->lock);
    reader->replay.tuples = plan->is_plain ? plan->file : self->staged;
    reader->holds_staging = self->staged;
    self->stagings += reader->holds_staging;
    pthread_mutex_unlock(&self->lock);

    if (reader->replay.tuples)
        return reader;
    reader->rows = frame_create(&plan->shape, FRAME_ROWS);
    if (!(reader->run = stream_run_create(plan, trial, why))) {
        source_close(reader);
        return NULL;
    }
    return reader;
}

bool source_next(source_reader *reader, batch *next, failure *why)
{
    const stream_plan *plan = &reader->owner->plan;
    const source_facts *facts = &plan->facts;
    const frame *rows = reader->run ? reader->rows : spool_replay_next(&reader->replay, why);
    if (!rows || (reader->run && !stream_run_next(reader->run, reader->rows, why)))
        return false;
    for (size_t i = 0; i < plan->output_count; i++)
        reader->values[i] = rows->numbers[plan->outputs[i]];
    bool has_label = plan->shape.categories > facts->feature_count;
    *next = (batch){
        .first = reader->next,
        .count = rows->count,
        .time = facts->has_time ? rows->time : NULL,
        .values = plan->output_count ? reader->values : NULL,
        .key = facts->has_key ? rows->key : NULL,
        .weight = facts->has_weight ? rows->numbers[plan->weight] : NULL,
        .features = facts->feature_count ? (const uint32_t *const *)rows->categories : NULL,
        .label = has_label ? rows->categories[facts->feature_count] : NULL,
        .conditions = facts->condition_count ? (const uint8_t *const *)rows->flags : NULL,
        .passes = plan->request.filter ? rows->flags[facts->condition_count] : NULL,
        .group = rows->group,
        .remainder = plan->keeps_values ? rows->remainder : NULL,
    };
    reader->next += rows->count;
    return true;
}

void source_close(source_reader *reader)
{
    if (!reader)
        return;
    spool_replay_end(&reader->replay);
    if (reader->holds_staging)
        end_staging(reader->owner);
    stream_run_destroy(reader->run);
    frame_destroy(reader->rows);
    drift_walk_end(&reader->rates);
    free(reader->values);
    free(reader);
}

const char *source_group_name(source *self, uint64_t group)
{
    const stream_plan *plan = &self->plan;
    if (plan->file)
        return plan->groups->names[numbering_find(&plan->groups->identities, &group)];
    text name = {0};
    size_t bits = plan_group_bits(plan);
    for (size_t i = 0; i < plan->group_column_count; i++)
        text_printf(&name, "%s%" PRIu64, i ? "|" : "",
                    group >> (i * bits) & UINT64_MAX >> (64 - bits));
    pthread_mutex_lock(&self->lock);
    size_t number = numbering_add(&self->generated_names, text_string(&name));
    const char *kept = self->generated_names.words[number];
    pthread_mutex_unlock(&self->lock);
    free(name.bytes);
    return kept;
}

double source_rate_factor(source_reader *reader, int64_t time)
{
    int64_t origin = reader->owner->plan.origin;
    if (!reader->owner->plan.facts.has_rate_drift)
        return 1;
    return drift_factor(&reader->rates, TARGET_RATE, time > origin ? time - origin : 0);
}

size_t source_changes(const source *self, int64_t trial, stream_change **changes)
{
    const stream_plan *plan = &self->plan;
    stream_extent extent = {.last_time = plan->facts.last_time};
    failure ignored; /* reading the stream reports it */
    *changes = NULL;
    if (!plan->drift.count ||
        (extent.last_time == FOREVER && !source_measure(self, trial, &extent, &ignored)))
        return 0;
    size_t count = drift_change_points(&plan->drift, stream_seed(plan, trial, SEED_DRIFT),
                                       extent.last_time - plan->origin, changes);
    for (size_t i = 0; i < count; i++)
        (*changes)[i].time += plan->origin;
    return count;
}

#include "sources/pipeline/run.h"

#include <pthread.h>
#include <stdlib.h>

struct source {
    recipe plan;
    pthread_mutex_t lock; /* guards the rest */
    source_facts facts;
    size_t stagings;
    spool *staged;
};

struct source_reader {
    source *owner;
    const spool *replayed; /* or NULL, and `maker` makes the tuples */
    producer *maker;
    bool holds_staging;
    uint64_t next;
    frame *rows;
    const double **values;
    drift_walk rates;
};

source *source_open(catalog *files, const config_node *config, const config_node *drift,
                    const source_request *request, failure *why)
{
    void **place = catalog_source_place(files, config, drift, request);
    if (*place)
        return *place;
    source *self = arena_new(&files->memory, 1, sizeof *self);
    if (!recipe_read(files, config, drift, request, &self->plan, why))
        return NULL;
    self->facts = self->plan.facts;
    pthread_mutex_init(&self->lock, NULL);
    return *place = self;
}

void source_release(source *self)
{
    spool_destroy(self->staged);
    pthread_mutex_destroy(&self->lock);
}

const source_facts *source_describe(const source *self)
{
    return &self->facts;
}

/* Makes a trial's whole stream, and spools it if `to` is not NULL. */
static bool run_through(const recipe *plan, int64_t trial, spool *to, stream_extent *extent,
                        failure *why)
{
    producer *maker = producer_create(plan, trial, why);
    frame *rows = frame_create(&plan->shape, FRAME_ROWS);
    *extent = (stream_extent){0, INT64_MAX, INT64_MIN};
    bool made = maker;
    while (made && (made = producer_next(maker, rows, why)) && rows->count) {
        extent->tuples += rows->count;
        for (size_t i = 0; rows->time && i < rows->count; i++) {
            extent->first_time =
                rows->time[i] < extent->first_time ? rows->time[i] : extent->first_time;
            extent->last_time =
                rows->time[i] > extent->last_time ? rows->time[i] : extent->last_time;
        }
        made = !to || spool_append(to, rows, why);
    }
    frame_destroy(rows);
    producer_destroy(maker);
    return made;
}

static bool make_staged(source *self, failure *why)
{
    const recipe *plan = &self->plan;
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

bool source_stage(source *self, failure *why)
{
    pthread_mutex_lock(&self->lock);
    bool ready = self->stagings || self->plan.is_plain || self->plan.generate.per_trial ||
                 make_staged(self, why);
    self->stagings += ready;
    pthread_mutex_unlock(&self->lock);
    return ready;
}

void source_unstage(source *self)
{
    pthread_mutex_lock(&self->lock);
    if (--self->stagings == 0) {
        spool_destroy(self->staged);
        self->staged = NULL;
    }
    pthread_mutex_unlock(&self->lock);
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
    const recipe *plan = &self->plan;
    source_reader *reader = memory_new(1, sizeof *reader);
    reader->owner = self;
    reader->rows = frame_create(&plan->shape, FRAME_ROWS);
    reader->rates = drift_walk_start(&plan->drift, stream_seed(plan, trial, SEED_DRIFT));
    reader->values = memory_new(plan->output_count, sizeof *reader->values);
    for (size_t i = 0; i < plan->output_count; i++)
        reader->values[i] = reader->rows->numbers[plan->outputs[i]];

    pthread_mutex_lock(&self->lock);
    reader->replayed = plan->is_plain ? plan->file : self->staged;
    reader->holds_staging = self->staged;
    self->stagings += reader->holds_staging;
    pthread_mutex_unlock(&self->lock);

    if (!reader->replayed && !(reader->maker = producer_create(plan, trial, why))) {
        source_close(reader);
        return NULL;
    }
    return reader;
}

bool source_next(source_reader *reader, batch *next, failure *why)
{
    const recipe *plan = &reader->owner->plan;
    const source_facts *facts = &plan->facts;
    frame *rows = reader->rows;
    if (!(reader->replayed ? spool_read_frame(reader->replayed, reader->next, rows, why)
                           : producer_next(reader->maker, rows, why)))
        return false;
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
    };
    reader->next += rows->count;
    return true;
}

void source_close(source_reader *reader)
{
    if (!reader)
        return;
    if (reader->holds_staging)
        source_unstage(reader->owner);
    producer_destroy(reader->maker);
    frame_destroy(reader->rows);
    drift_walk_end(&reader->rates);
    free(reader->values);
    free(reader);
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
    const recipe *plan = &self->plan;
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

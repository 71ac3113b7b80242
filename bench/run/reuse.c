#include "run/reuse.h"

#include <stdlib.h>

/* Links count from 1, and 0 ends a chain. */
typedef struct {
    uint32_t first, end; /* trials; they may have shrunk to none */
    uint32_t next;
} gap;

typedef struct {
    uint32_t setup, next; /* the next with the same key */
    uint32_t trials;      /* how many are wanted, if they start at 0 */
} wanted_strand;

struct reuse {
    const ledger *wanted;
    size_t *first_strand; /* by setup: its place in `strands` */
    wanted_strand *strands;
    numbering keys;
    uint32_t *strands_by_key;
    uint32_t *gaps_at; /* by strand, then point */
    gap *gaps;
    size_t gap_count, gap_capacity;
    uint64_t missing, all; /* trials of a strand at a point */
};

static uint32_t *gaps_of(const reuse *self, size_t setup_index, size_t strand, size_t point_index)
{
    return &self->gaps_at[(self->first_strand[setup_index] + strand) *
                              self->wanted->grid->point_count +
                          point_index];
}

static void add_gap(reuse *self, uint32_t *head, uint32_t first, uint32_t end)
{
    self->gaps = memory_reserve(self->gaps, &self->gap_capacity, self->gap_count + 1, sizeof(gap));
    self->gaps[self->gap_count++] = (gap){first, end, *head};
    *head = (uint32_t)self->gap_count;
    self->missing += end - first;
}

static void want_holding(reuse *self, const holding *held)
{
    uint32_t end = (uint32_t)(held->first_trial + held->trial_count);
    for (size_t strand = 0; held->strands >> strand; strand++) {
        if (!(held->strands >> strand & 1))
            continue;
        wanted_strand *own = &self->strands[self->first_strand[held->setup] + strand];
        own->trials = end > own->trials ? end : own->trials;
        for (size_t i = held->first_point; i < held->first_point + held->point_count; i++)
            add_gap(self, gaps_of(self, held->setup, strand, i), (uint32_t)held->first_trial, end);
    }
}

reuse *reuse_create(const ledger *wanted)
{
    reuse *self = memory_new(1, sizeof *self);
    size_t setups = wanted->cells.count, count = 0;
    *self = (reuse){.wanted = wanted,
                    .first_strand = memory_new(setups, sizeof(size_t)),
                    .keys = {.key_size = sizeof(uint64_t)}};
    for (size_t i = 0; i < setups; count += wanted->setups[i++].labels->strand_count)
        self->first_strand[i] = count;
    self->strands = memory_new(count, sizeof *self->strands);
    self->strands_by_key = memory_new(count, sizeof *self->strands_by_key);
    self->gaps_at = memory_new(count * wanted->grid->point_count, sizeof *self->gaps_at);
    for (size_t i = 0, place = 0; i < setups; i++) {
        for (size_t strand = 0; strand < wanted->setups[i].labels->strand_count; strand++) {
            uint64_t key = strand_key(&wanted->setups[i], strand);
            uint32_t *head = &self->strands_by_key[numbering_add(&self->keys, &key)];
            self->strands[place++] = (wanted_strand){.setup = (uint32_t)i, .next = *head};
            *head = (uint32_t)place;
        }
    }
    for (size_t i = 0; i < wanted->holding_count; i++)
        want_holding(self, &wanted->holdings[i]);
    self->all = self->missing;
    return self;
}

void reuse_destroy(reuse *self)
{
    if (!self)
        return;
    numbering_free(&self->keys);
    free(self->first_strand);
    free(self->strands);
    free(self->strands_by_key);
    free(self->gaps_at);
    free(self->gaps);
    free(self);
}

static uint32_t strands_with_key(const reuse *self, uint64_t key)
{
    size_t number = numbering_find(&self->keys, &key);
    return number == SIZE_MAX ? 0 : self->strands_by_key[number];
}

/* How a donor's knobs lie in the wanted grid. */
typedef struct {
    arena memory;
    knob_map knobs;
    size_t *points;         /* by the donor's: the wanted one with its values, or SIZE_MAX */
    bool has_every_score;   /* the donor has each wanted value of the scoring knobs */
    bool scores_all_wanted; /* and the other way round */
} overlap;

static void map_knob(overlap *self, const grid *ours, const grid *theirs, size_t k)
{
    numbering values = {sizeof(double), .memory = &self->memory};
    for (size_t i = 0; i < ours->knobs[k].count; i++)
        numbering_add(&values, &ours->knobs[k].values[i]);
    const knob_axis *given = &theirs->knobs[k];
    int64_t *places = arena_new(&self->memory, given->count, sizeof *places);
    size_t shared = 0;
    for (size_t i = 0; i < given->count; i++) {
        places[i] = (int64_t)numbering_find(&values, &given->values[i]);
        shared += places[i] >= 0;
    }
    self->knobs.places[k] = places;
    if (ours->scoring_knobs >> k & 1) {
        self->has_every_score &= shared == ours->knobs[k].count;
        self->scores_all_wanted &= shared == given->count;
    }
}

static int by_cell(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static size_t map_point(const overlap *self, const grid *ours, const grid *theirs, int64_t given)
{
    int64_t cell = 0;
    for (size_t k = 0; k < ours->knob_count; k++) {
        if (ours->scoring_knobs >> k & 1)
            continue;
        int64_t place = self->knobs.places[k][knob_index(&theirs->knobs[k], given)];
        if (place < 0)
            return SIZE_MAX;
        cell += place * ours->knobs[k].stride;
    }
    const int64_t *found = bsearch(&cell, ours->points, ours->point_count, sizeof cell, by_cell);
    return (size_t)(found - ours->points);
}

static void overlap_find(overlap *self, const grid *ours, const grid *theirs)
{
    *self = (overlap){.has_every_score = true, .scores_all_wanted = true};
    for (size_t k = 0; k < ours->knob_count; k++)
        map_knob(self, ours, theirs, k);
    self->points = arena_new(&self->memory, theirs->point_count, sizeof *self->points);
    for (size_t i = 0; i < theirs->point_count; i++)
        self->points[i] = map_point(self, ours, theirs, theirs->points[i]);
}

/* A table that ignores a knob has its rows at that knob's first value. A donor that is not whole
 * may lack its own first, so it can supply the wanted first only from there. */
static void drop_points_without_first(overlap *self, const grid *ours, const grid *theirs)
{
    for (const table_layout *layout = ours->kind->tables; layout->name; layout++) {
        unsigned ignores = layout_ignores(layout) & ~ours->scoring_knobs;
        for (size_t i = 0; ignores && i < theirs->point_count; i++)
            if (self->points[i] != SIZE_MAX &&
                grid_is_first(ours, ours->points[self->points[i]], ignores) &&
                !grid_is_first(theirs, theirs->points[i], ignores))
                self->points[i] = SIZE_MAX;
    }
}

static uint32_t trials_with_answers(answers_kept kept)
{
    return kept == ANSWERS_ALL ? UINT32_MAX : kept == ANSWERS_FIRST;
}

/* Narrows the trials to those of which both keep the answers, or neither. */
static void match_answers(answers_kept a, answers_kept b, uint32_t *first, uint32_t *end)
{
    if (a == b)
        return;
    if (a != ANSWERS_ALL && b != ANSWERS_ALL)
        *first = *first ? *first : 1;
    else
        *end = *end && (a == ANSWERS_FIRST || b == ANSWERS_FIRST);
}

typedef struct {
    claim *items;
    size_t count, capacity;
} claim_list;

/* Claims as much of the offer as is missing. */
static void fill_gaps(reuse *self, claim offer, claim_list *claims)
{
    uint32_t *head = gaps_of(self, offer.to_setup, offer.to_strand, offer.to_point);
    for (uint32_t link = *head; link; link = self->gaps[link - 1].next) {
        gap was = self->gaps[link - 1];
        claim taken = offer;
        taken.first_trial = was.first > offer.first_trial ? was.first : offer.first_trial;
        taken.end_trial = was.end < offer.end_trial ? was.end : offer.end_trial;
        if (taken.first_trial >= taken.end_trial)
            continue;
        claims->items =
            memory_reserve(claims->items, &claims->capacity, claims->count + 1, sizeof taken);
        claims->items[claims->count++] = taken;
        self->gaps[link - 1].first = taken.end_trial;
        self->missing -= taken.end_trial - was.first;
        if (was.first < taken.first_trial)
            add_gap(self, head, was.first, taken.first_trial);
    }
}

static void offer_strand(reuse *self, const ledger_setup *owner, const holding *held, size_t strand,
                         const size_t *points, claim_list *claims)
{
    for (uint32_t link = strands_with_key(self, strand_key(owner, strand)); link;
         link = self->strands[link - 1].next) {
        uint32_t target = self->strands[link - 1].setup;
        claim offer = {.from_setup = (uint32_t)held->setup,
                       .to_setup = target,
                       .first_trial = (uint32_t)held->first_trial,
                       .end_trial = (uint32_t)(held->first_trial + held->trial_count),
                       .from_strand = (uint16_t)strand,
                       .to_strand = (uint16_t)(link - 1 - self->first_strand[target])};
        match_answers(owner->answers, self->wanted->setups[target].answers, &offer.first_trial,
                      &offer.end_trial);
        for (size_t i = held->first_point; i < held->first_point + held->point_count; i++) {
            offer.from_point = (uint32_t)i;
            offer.to_point = (uint32_t)points[i];
            if (points[i] != SIZE_MAX)
                fill_gaps(self, offer, claims);
        }
    }
}

/* A sweep over one method's parameter holds the other methods' strands once for each value, and
 * each of those would be offered to every value. So equal offers are made once. */
static claim_list find_claims(reuse *self, const ledger *given, const size_t *points)
{
    claim_list claims = {0};
    numbering offers = {.key_size = 6 * sizeof(uint64_t)};
    for (size_t i = 0; i < given->holding_count; i++) {
        const holding *held = &given->holdings[i];
        const ledger_setup *owner = &given->setups[held->setup];
        for (size_t strand = 0; held->strands >> strand; strand++) {
            uint64_t offer[] = {strand_key(owner, strand),   owner->answers,
                                held->first_point,           held->point_count,
                                (uint64_t)held->first_trial, (uint64_t)held->trial_count};
            size_t made = offers.count;
            if (held->strands >> strand & 1 && numbering_add(&offers, offer) == made)
                offer_strand(self, owner, held, strand, points, &claims);
        }
    }
    numbering_free(&offers);
    return claims;
}

bool reuse_take(reuse *self, const donor *from, row_store *store, row_index *into, bool *damaged,
                failure *why)
{
    const grid *ours = self->wanted->grid;
    overlap shared;
    overlap_find(&shared, ours, &from->grid);
    if (!from->is_whole)
        drop_points_without_first(&shared, ours, &from->grid);
    claim_list claims =
        shared.has_every_score ? find_claims(self, &from->held, shared.points) : (claim_list){0};
    *damaged = false;
    bool taken = !store || !claims.count ||
                 donor_give(from, claims.items, claims.count, &shared.knobs, self->wanted, store,
                            into, damaged, why);
    for (size_t i = 0; !taken && i < claims.count; i++) {
        const claim *each = &claims.items[i];
        add_gap(self, gaps_of(self, each->to_setup, each->to_strand, each->to_point),
                each->first_trial, each->end_trial);
    }
    free(claims.items);
    arena_free(&shared.memory);
    return taken;
}

static bool wants_strand(const reuse *self, const ledger_setup *owner, size_t strand, uint32_t end)
{
    uint32_t with_answers = trials_with_answers(owner->answers);
    for (uint32_t link = strands_with_key(self, strand_key(owner, strand)); link;
         link = self->strands[link - 1].next) {
        const wanted_strand *own = &self->strands[link - 1];
        if (own->trials >= end && trials_with_answers(self->wanted->setups[own->setup].answers) >=
                                      (with_answers < end ? with_answers : end))
            return true;
    }
    return false;
}

bool reuse_keeps_all_of(const reuse *self, const donor *from)
{
    overlap shared;
    overlap_find(&shared, self->wanted->grid, &from->grid);
    bool keeps = shared.scores_all_wanted;
    for (size_t i = 0; keeps && i < from->held.holding_count; i++) {
        const holding *held = &from->held.holdings[i];
        for (size_t j = held->first_point; j < held->first_point + held->point_count; j++)
            keeps &= shared.points[j] != SIZE_MAX;
        /* Strand 0 holds no work of its own: any run of its setup makes it. */
        for (size_t strand = held->strands > OTHER_ROWS; keeps && held->strands >> strand; strand++)
            keeps = !(held->strands >> strand & 1) ||
                    wants_strand(self, &from->held.setups[held->setup], strand,
                                 (uint32_t)(held->first_trial + held->trial_count));
    }
    arena_free(&shared.memory);
    return keeps;
}

double reuse_share(const reuse *self)
{
    return self->all ? (double)(self->all - self->missing) / (double)self->all : 0;
}

bool reuse_is_complete(const reuse *self)
{
    return !self->missing;
}

/* Trials in which the same strands are missing. */
typedef struct {
    uint32_t first, end;
    uint64_t strands;
} shortfall;

/* The first at this point that starts at `trial` or later. It has no strands if there is none. */
static shortfall next_shortfall(const reuse *self, size_t setup_index, size_t point_index,
                                uint32_t trial)
{
    for (;;) {
        shortfall found = {trial, UINT32_MAX, 0};
        for (size_t strand = 0; strand < self->wanted->setups[setup_index].labels->strand_count;
             strand++) {
            for (uint32_t link = *gaps_of(self, setup_index, strand, point_index); link;
                 link = self->gaps[link - 1].next) {
                const gap *each = &self->gaps[link - 1];
                if (each->first == each->end || each->end <= trial)
                    continue;
                uint32_t edge = each->first > trial ? each->first : each->end;
                found.end = edge < found.end ? edge : found.end;
                found.strands |= (uint64_t)(each->first <= trial) << strand;
            }
        }
        if (found.strands || found.end == UINT32_MAX)
            return found;
        trial = found.end;
    }
}

typedef struct {
    planned_unit *items;
    size_t count, capacity;
} job_list;

/* Points with the same shortfall make one job, as they can share a pass over the stream. */
static void add_jobs(const reuse *self, size_t setup_index, arena *memory, job_list *jobs)
{
    size_t before = jobs->count, point_count = self->wanted->grid->point_count;
    numbering seen = {.key_size = sizeof(shortfall)};
    for (size_t i = 0; i < point_count; i++) {
        for (shortfall each = next_shortfall(self, setup_index, i, 0); each.strands;
             each = next_shortfall(self, setup_index, i, each.end)) {
            size_t job = before + numbering_add(&seen, &each);
            jobs->items =
                memory_reserve(jobs->items, &jobs->capacity, job + 1, sizeof *jobs->items);
            if (job == jobs->count)
                jobs->items[jobs->count++] = (planned_unit){.setup = setup_index,
                                                            .first_trial = each.first,
                                                            .trial_count = each.end - each.first,
                                                            .strands = each.strands};
            jobs->items[job].point_count++;
        }
    }
    size_t **ends = memory_new(seen.count, sizeof *ends);
    for (size_t i = 0; i < seen.count; i++)
        jobs->items[before + i].points = ends[i] =
            arena_new(memory, jobs->items[before + i].point_count, sizeof(size_t));
    for (size_t i = 0; seen.count && i < point_count; i++)
        for (shortfall each = next_shortfall(self, setup_index, i, 0); each.strands;
             each = next_shortfall(self, setup_index, i, each.end))
            *ends[numbering_find(&seen, &each)]++ = i;
    free(ends);
    numbering_free(&seen);
}

bool reuse_limit_plan(const reuse *self, plan *work, failure *why)
{
    if (self->missing == self->all)
        return true;
    job_list jobs = {0};
    for (size_t i = 0; i < work->setup_count; i++)
        add_jobs(self, i, &work->memory, &jobs);
    bool limited = plan_limit_to(work, jobs.items, jobs.count, why);
    free(jobs.items);
    return limited;
}

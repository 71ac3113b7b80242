/* One tree of the reduction. */
#include "base/records.h"
#include "correlated/front.h"
#include "correlated/reduction/reduction.h"
#include "internal/lanes.h"
#include "internal/order.h"
#include "sketches/counters.h"

/* Reals are halved by their size down to this share of the range, and then by their codes. */
#define FINEST_REAL_SPLIT 0x1p-32

enum {
    LANES = WEIR_REDUCTION_LANES,
    CACHED_BUCKETS = 64 /* so few stay in the cache, and need not be fetched ahead */
};

static uint64_t middle_of(const weir_reduction *self, uint64_t low, uint64_t high)
{
    uint64_t from = low > self->range_low ? low : self->range_low;
    uint64_t to = high < self->range_high ? high : self->range_high;
    if (from >= to)
        return low + (high - low) / 2;
    double half_range = self->constants->max / 2 - self->constants->min / 2;
    if (self->options->value_type == WEIR_VALUE_REAL && half_range > 0) {
        uint64_t mask = weir_predicate_mask(self->options->predicate);
        double one = weir_real_of_order(from ^ mask) / 2, other = weir_real_of_order(to ^ mask) / 2;
        uint64_t middle = weir_order_real(one + other) ^ mask;
        if (fabs(one - other) > half_range * FINEST_REAL_SPLIT && middle >= from && middle < to)
            return middle;
    }
    return from + (to - from) / 2;
}

static bool take_place(const weir_reduction *self, weir_bucket_tree *level, uint32_t *place)
{
    if (!level->first_free && level->used == level->room) {
        /* An insert overfills a level by two at most; a merge by more. */
        size_t room = level->room + level->room / 4 + 4, full = self->capacity + 2;
        room = level->room < full && room > full ? full : room;
        weir_bucket *buckets = weir_heap_resize(self->family->heap, level->buckets, level->room,
                                                room, sizeof *buckets);
        if (!buckets)
            return false;
        level->buckets = buckets;
        level->room = (uint32_t)room;
    }
    *place = level->first_free ? level->first_free : level->used++;
    if (level->first_free)
        level->first_free = level->buckets[*place].halves[0];
    level->count++;
    return true;
}

bool weir_buckets_sprout(const weir_reduction *self, weir_bucket_tree *level, uint32_t parent,
                         int side)
{
    uint32_t place;
    if (!take_place(self, level, &place))
        return false;
    uint64_t low = 0, high = UINT64_MAX;
    if (place) {
        weir_bucket *whole = &level->buckets[parent];
        low = side ? whole->middle + 1 : whole->low;
        high = side ? whole->high : whole->middle;
        whole->halves[side] = place;
    }
    level->buckets[place] = (weir_bucket){
        .middle = middle_of(self, low, high), .least = UINT64_MAX, .low = low, .high = high};
    return true;
}

/* Drops the childless buckets that start furthest right. */
static void trim(const weir_reduction *self, weir_bucket_tree *level)
{
    while (level->count > self->capacity) {
        uint32_t root = 0, *link = &root;
        weir_bucket *last = level->buckets;
        while (last->halves[0] || last->halves[1]) {
            link = &last->halves[last->halves[1] != 0];
            last = &level->buckets[*link];
        }
        self->family->release(self->family, &last->sketch);
        weir_watermark_lower(&level->watermark, (weir_watermark){true, last->low});
        last->halves[0] = level->first_free;
        level->first_free = *link;
        *link = 0;
        level->count--;
    }
}

static inline void note_values(weir_bucket *bucket, uint64_t least, uint64_t largest)
{
    bucket->least = least < bucket->least ? least : bucket->least;
    bucket->largest = largest > bucket->largest ? largest : bucket->largest;
}

static inline void close_if_full(const weir_bucket_tree *level, weir_bucket *bucket)
{
    if (bucket->sketch.estimate >= level->mass && bucket->low < bucket->high)
        bucket->closed = true;
}

bool weir_buckets_fill(const weir_reduction *self, const weir_bucket_tree *level,
                       weir_bucket *bucket, weir_located_tuple *tuple)
{
    bool sums = self->options->aggregate == WEIR_CORRELATED_SUM;
    double room = sums ? level->mass - bucket->sketch.estimate : level->portion,
           weight = tuple->weight;
    if (weight > room && bucket->low < bucket->high) {
        weight = room;
        bucket->closed = true;
    }
    tuple->weight -= weight;
    note_values(bucket, tuple->value, tuple->value);
    unsigned char *word =
        self->is_f2 && weight == 1 ? weir_moment_word(&bucket->sketch, tuple->cell) : NULL;
    if (!(word && weir_moment_add_at(&bucket->sketch, word, tuple->cell, INFINITY)) &&
        !self->family->add(self->family, &bucket->sketch, tuple->cell, weight))
        return false;
    close_if_full(level, bucket);
    return true;
}

bool weir_buckets_insert(const weir_reduction *self, weir_bucket_tree *level, uint32_t start,
                         weir_located_tuple tuple)
{
    for (uint32_t place = start;
         tuple.weight > 0 && weir_watermark_admits(level->watermark, tuple.value);) {
        weir_bucket *bucket = &level->buckets[place];
        uint32_t half = bucket->halves[tuple.value > bucket->middle];
        if (half)
            place = half;
        else if (!bucket->closed) {
            if (!weir_buckets_fill(self, level, bucket, &tuple))
                return false;
        } else {
            for (int side = 0; side < 2; side++)
                if (!level->buckets[place].halves[side] &&
                    !weir_buckets_sprout(self, level, place, side))
                    return false;
            trim(self, level);
        }
    }
    return true;
}

/* The deepest bucket under `place` that covers both values. */
static uint32_t fork_of(const weir_bucket *buckets, uint32_t place, uint64_t least,
                        uint64_t largest)
{
    for (;;) {
        uint32_t half = buckets[place].halves[least > buckets[place].middle];
        if (!half || largest > buckets[half].high)
            return place;
        place = half;
    }
}

/* Walks values down side by side, so that they hide each other's waits and share one branch. */
static void descend(const weir_bucket *buckets, uint32_t start, const weir_ranked_tuple *tuples,
                    uint32_t *found)
{
    uint32_t places[LANES];
    for (size_t i = 0; i < LANES; i++)
        places[i] = start;
    for (uint32_t moved = 1; moved;) {
        moved = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++) {
            uint32_t half = buckets[places[i]].halves[tuples[i].value > buckets[places[i]].middle];
            places[i] = half | (places[i] & -(uint32_t)!half);
            moved |= half;
        }
    }
    for (size_t i = 0; i < LANES; i++)
        found[tuples[i].index] = places[i];
}

/* Sets the bucket that each of these sorted tuples is bound for, by its index. Neighbours share
 * most of their way down, which is walked once. Their number is a multiple of LANES. */
static void find_places(const weir_bucket *buckets, uint32_t place, const weir_ranked_tuple *tuples,
                        size_t count, uint32_t *found)
{
    place = fork_of(buckets, place, tuples->value, tuples[count - 1].value);
    if (!buckets[place].closed)
        for (size_t i = 0; i < count; i++)
            found[tuples[i].index] = place;
    else if (count <= 2 * LANES)
        for (size_t i = 0; i < count; i += LANES)
            descend(buckets, place, tuples + i, found);
    else {
        size_t half = count / 2 / LANES * LANES;
        find_places(buckets, place, tuples, half, found);
        find_places(buckets, place, tuples + half, count - half, found);
    }
}

/* Tuples that a level admits, and the buckets that they were bound for when they were listed. */
typedef struct {
    uint16_t indices[WEIR_CORRELATED_BATCH];
    uint32_t places[WEIR_CORRELATED_BATCH]; /* by index */
    size_t count;
} listing;

static void list_tuples(const weir_bucket_tree *level, const weir_located_batch *batch,
                        size_t first, listing *list)
{
    uint64_t largest = level->watermark.is_set ? level->watermark.value - 1 : UINT64_MAX;
    size_t count = 0, admitted = weir_count_records_to(batch->sorted, batch->count,
                                                       sizeof *batch->sorted, largest);
    if (admitted == batch->count) {
        count = batch->count - first;
        WEIR_EACH_LANE(i, count)
            list->indices[i] = (uint16_t)(first + i);
    } else {
        /* A full level admits few, and their bits put them back in the order of the stream. */
        uint64_t bits[WEIR_CORRELATED_BATCH / 64] = {0};
        for (const weir_ranked_tuple *at = batch->sorted; at < batch->sorted + admitted; at++)
            bits[at->index / 64] |= (uint64_t)(at->index >= first) << at->index % 64;
        for (size_t word = 0; word < WEIR_CORRELATED_BATCH / 64; word++)
            for (uint64_t left = bits[word]; left; left &= left - 1)
                list->indices[count++] = (uint16_t)(64 * word + (size_t)__builtin_ctzll(left));
    }
    list->count = count;
    find_places(level->buckets, 0, batch->sorted, (admitted + LANES - 1) / LANES * LANES,
                list->places);
}

bool weir_buckets_update(const weir_reduction *self, weir_bucket_tree *level,
                         const weir_located_batch *batch, size_t first)
{
    if (!weir_watermark_admits(level->watermark, batch->sorted->value))
        return true;
    listing list;
    list_tuples(level, batch, first, &list);
    bool is_plain_f2 = self->is_f2 && !batch->weights;
    for (size_t i = 0; is_plain_f2 && level->count > CACHED_BUCKETS && i < list.count; i++)
        __builtin_prefetch(
            weir_counters_address(&level->buckets[list.places[list.indices[i]]].sketch,
                                  batch->cells[list.indices[i]] >> WEIR_MOMENT_ROOT_BITS));
    for (size_t i = 0; i < list.count; i++) {
        uint64_t value = batch->values[list.indices[i]], cell = batch->cells[list.indices[i]];
        /* If its bucket has been dropped since the walk, the watermark now keeps the tuple out. */
        if (!weir_watermark_admits(level->watermark, value))
            continue;
        weir_bucket *bucket = &level->buckets[list.places[list.indices[i]]];
        if (is_plain_f2 && !bucket->closed) {
            unsigned char *word = weir_moment_word(&bucket->sketch, cell);
            if (!(word ? weir_moment_add_at(&bucket->sketch, word, cell, INFINITY)
                       : weir_counters_add_to_table(&bucket->sketch, cell)) &&
                !self->family->add(self->family, &bucket->sketch, cell, 1))
                return false;
            note_values(bucket, value, value);
            close_if_full(level, bucket);
        } else if (!weir_buckets_insert(self, level, list.places[list.indices[i]],
                                        weir_located_at(batch, list.indices[i])))
            return false;
    }
    return true;
}

static bool merge_bucket(const weir_reduction *self, weir_bucket_tree *level, uint32_t place,
                         const weir_bucket_tree *other, const weir_bucket *from)
{
    weir_bucket *bucket = &level->buckets[place];
    if (!self->family->merge(self->family, &bucket->sketch, &from->sketch))
        return false;
    note_values(bucket, from->least, from->largest);
    bucket->closed |= from->halves[0] || from->halves[1];
    close_if_full(level, bucket);
    for (int side = 0; side < 2; side++) {
        if (!from->halves[side])
            continue;
        if (!level->buckets[place].halves[side] && !weir_buckets_sprout(self, level, place, side))
            return false;
        if (!merge_bucket(self, level, level->buckets[place].halves[side], other,
                          &other->buckets[from->halves[side]]))
            return false;
    }
    return true;
}

bool weir_buckets_merge(const weir_reduction *self, weir_bucket_tree *level,
                        const weir_bucket_tree *other)
{
    if (!merge_bucket(self, level, 0, other, other->buckets))
        return false;
    weir_watermark_lower(&level->watermark, other->watermark);
    trim(self, level);
    return true;
}

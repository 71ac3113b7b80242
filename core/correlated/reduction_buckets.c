/* One tree of the reduction. */
#include "correlated/front.h"
#include "correlated/reduction.h"
#include "internal/order.h"
#include "sketches/moment.h"

/* Reals are halved by their size down to this share of the range, and then by their codes. */
#define FINEST_REAL_SPLIT 0x1p-32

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
    if (!(weight == 1 && self->is_f2 &&
          weir_moment_add_quickly(&bucket->sketch, tuple->cell, INFINITY)) &&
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

/* Walks the listed tuples down together, a step at a time, which leaves no branch to mispredict.
 * They start where their paths part. */
static void descend(const weir_bucket_tree *level, const uint64_t *values, const uint16_t *listed,
                    size_t count, uint32_t *places)
{
    const weir_bucket *buckets = level->buckets;
    uint64_t least = UINT64_MAX, largest = 0;
    for (size_t i = 0; i < count; i++) {
        least = values[listed[i]] < least ? values[listed[i]] : least;
        largest = values[listed[i]] > largest ? values[listed[i]] : largest;
    }
    uint32_t fork = 0;
    for (;;) {
        uint32_t half = buckets[fork].halves[least > buckets[fork].middle];
        if (!half || largest > buckets[half].high)
            break;
        fork = half;
    }
    uint16_t walking[WEIR_CORRELATED_BATCH];
    for (size_t i = 0; i < count; i++)
        places[walking[i] = listed[i]] = fork;
    for (size_t left = buckets[fork].closed ? count : 0; left;) {
        size_t walked = left;
        left = 0;
        for (size_t i = 0; i < walked; i++) {
            uint16_t tuple = walking[i];
            uint32_t place = places[tuple],
                     half = buckets[place].halves[values[tuple] > buckets[place].middle];
            places[tuple] = half | (place & -(uint32_t)!half);
            walking[left] = tuple;
            left += half != 0;
        }
    }
}

bool weir_buckets_update(const weir_reduction *self, weir_bucket_tree *level,
                         const weir_located_batch *batch, size_t first)
{
    uint16_t listed[WEIR_CORRELATED_BATCH];
    uint32_t places[WEIR_CORRELATED_BATCH];
    size_t count = 0;
    if (!weir_watermark_admits(level->watermark, batch->least))
        return true;
    for (size_t i = first; i < batch->count; i++) {
        listed[count] = (uint16_t)i;
        count += weir_watermark_admits(level->watermark, batch->values[i]);
    }
    descend(level, batch->values, listed, count, places);
    bool is_plain = self->is_f2 && !batch->weights;
    for (size_t i = 0; i < count; i++) {
        size_t tuple = listed[i];
        uint64_t value = batch->values[tuple];
        /* If its bucket has been dropped since the walk, the watermark now keeps the tuple out. */
        if (!weir_watermark_admits(level->watermark, value))
            continue;
        weir_bucket *bucket = &level->buckets[places[tuple]];
        if (is_plain && !bucket->closed &&
            weir_moment_add_quickly(&bucket->sketch, batch->cells[tuple], INFINITY)) {
            note_values(bucket, value, value);
            close_if_full(level, bucket);
        } else if (!weir_buckets_insert(self, level, places[tuple], weir_located_at(batch, tuple)))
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

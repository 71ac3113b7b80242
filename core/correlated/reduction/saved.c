/* The reduction's saved state: the singletons, then each tree from the root, left half first. */
#include "correlated/reduction/reduction.h"

enum {
    HAS_LEFT = 1,
    HAS_RIGHT = 2,
    IS_CLOSED = 4,
    IS_EMPTY = 8,
    LEAST_SINGLETON_BYTES = 9
};

static void save_watermark(weir_watermark mark, weir_writer *writer)
{
    weir_write_varint(writer, mark.is_set);
    weir_write_varint(writer, mark.value);
}

static weir_watermark load_watermark(weir_reader *reader)
{
    uint64_t is_set = weir_read_varint(reader);
    weir_read_require(reader, is_set <= 1);
    return (weir_watermark){is_set == 1, weir_read_varint(reader)};
}

static void save_bucket(const weir_sketch_family *family, const weir_bucket_tree *level,
                        const weir_bucket *bucket, weir_writer *writer)
{
    bool is_empty = bucket->least > bucket->largest;
    unsigned flags = (bucket->halves[0] ? HAS_LEFT : 0) | (bucket->halves[1] ? HAS_RIGHT : 0) |
                     (bucket->closed ? IS_CLOSED : 0) | (is_empty ? IS_EMPTY : 0);
    weir_write_varint(writer, flags);
    if (!is_empty) {
        weir_write_varint(writer, bucket->least - bucket->low);
        weir_write_varint(writer, bucket->largest - bucket->least);
        family->save(family, &bucket->sketch, writer);
    }
    for (int side = 0; side < 2; side++)
        if (bucket->halves[side])
            save_bucket(family, level, &level->buckets[bucket->halves[side]], writer);
}

weir_status weir_reduction_save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    const weir_reduction *self = state;
    const weir_singletons *lowest = &self->singletons;
    save_watermark(lowest->watermark, writer);
    weir_write_varint(writer, lowest->count);
    for (size_t i = 0; i < lowest->count; i++) {
        weir_write_varint(writer, lowest->items[i].value - (i ? lowest->items[i - 1].value : 0));
        self->family->save(self->family, &lowest->items[i].sketch, writer);
    }
    weir_write_varint(writer, self->level_count);
    for (size_t i = 0; i < self->level_count; i++) {
        save_watermark(self->levels[i].watermark, writer);
        save_bucket(self->family, &self->levels[i], self->levels[i].buckets, writer);
    }
    return WEIR_OK;
}

static bool load_singletons(weir_reduction *self, weir_reader *reader)
{
    weir_singletons *lowest = &self->singletons;
    lowest->watermark = load_watermark(reader);
    lowest->room = weir_read_count(reader, LEAST_SINGLETON_BYTES);
    if (!(lowest->items = weir_heap_new(self->family->heap, lowest->room, sizeof *lowest->items)))
        return false;
    lowest->count = lowest->room;
    weir_read_require(reader, lowest->count <= self->capacity);
    for (size_t i = 0; i < lowest->count && !reader->failed; i++) {
        uint64_t previous = i ? lowest->items[i - 1].value : 0;
        lowest->items[i].value = previous + weir_read_varint(reader);
        weir_read_require(reader, !i || lowest->items[i].value > previous);
        if (!self->family->load(self->family, &lowest->items[i].sketch, reader))
            return false;
    }
    return true;
}

/* A single value cannot be closed, which bounds the depth. */
static bool load_bucket(const weir_reduction *self, weir_bucket_tree *level, uint32_t place,
                        weir_reader *reader)
{
    weir_bucket *bucket = &level->buckets[place];
    uint64_t flags = weir_read_varint(reader);
    bucket->closed = flags & IS_CLOSED;
    weir_read_require(reader, flags <= IS_EMPTY && level->count <= self->capacity &&
                                  (bucket->closed ? bucket->low < bucket->high
                                                  : !(flags & (HAS_LEFT | HAS_RIGHT))));
    if (!(flags & IS_EMPTY)) {
        bucket->least = bucket->low + weir_read_varint(reader);
        bucket->largest = bucket->least + weir_read_varint(reader);
        if (!self->family->load(self->family, &bucket->sketch, reader))
            return false;
        weir_read_require(reader, bucket->low <= bucket->least &&
                                      bucket->least <= bucket->largest &&
                                      bucket->largest <= bucket->high);
        weir_read_require(reader, bucket->closed || bucket->low == bucket->high ||
                                      !(bucket->sketch.estimate >= level->mass));
    }
    for (int side = 0; side < 2 && !reader->failed; side++)
        if (flags & (side ? HAS_RIGHT : HAS_LEFT) &&
            !(weir_buckets_sprout(self, level, place, side) &&
              load_bucket(self, level, level->buckets[place].halves[side], reader)))
            return false;
    return true;
}

bool weir_reduction_load(weir_reduction *self, weir_reader *reader)
{
    if (!load_singletons(self, reader))
        return false;
    size_t count = weir_read_count(reader, 1);
    weir_read_require(reader, count > 0);
    for (size_t i = 0; i < count && !reader->failed; i++) {
        if (!weir_reduction_push_level(self))
            return false;
        weir_bucket_tree *level = &self->levels[i];
        level->watermark = load_watermark(reader);
        if (!load_bucket(self, level, 0, reader))
            return false;
        bool is_top = i + 1 == count;
        weir_read_require(reader, is_top ? !level->watermark.is_set && !level->buckets->closed
                                         : !isnan(level->mass));
    }
    return true;
}

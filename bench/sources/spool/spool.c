/* The file is a sequence of blocks of FRAME_ROWS rows, each stored column by column. */
#include "sources/spool/spool.h"

#include "util/files.h"

#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Enough that a mapping costs little beside using it, and little memory for each thread. */
    MAPPED_BYTES = 2 << 20
};

static bool report(const char *verb, int error, failure *why)
{
    return fail(why, "%s: cannot %s a temporary file for the stream: %s; TMPDIR chooses the folder",
                temporary_folder(), verb, strerror(error));
}

spool *spool_create(const frame_shape *shape, failure *why)
{
    char *path = string_printf("%s/weir-spool-XXXXXX", temporary_folder());
    int file = mkostemp(path, O_CLOEXEC);
    spool *self = NULL;
    if (file < 0) {
        report("make", errno, why);
    } else {
        unlink(path);
        self = memory_new(1, sizeof *self);
        *self = (spool){.shape = *shape, .file = file};
    }
    free(path);
    return self;
}

void spool_destroy(spool *self)
{
    if (self)
        close(self->file);
    free(self);
}

static bool move_bytes(const spool *self, bool writing, char *bytes, size_t count, uint64_t offset,
                       failure *why)
{
    while (count) {
        ssize_t moved = writing ? pwrite(self->file, bytes, count, (off_t)offset)
                                : pread(self->file, bytes, count, (off_t)offset);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return report(writing ? "write" : "read", moved ? errno : EIO, why);
        bytes += moved;
        count -= (size_t)moved;
        offset += (uint64_t)moved;
    }
    return true;
}

static size_t bytes_in_row(const spool *self)
{
    size_t bytes = 0;
    for (size_t i = 0; i < frame_column_count(&self->shape); i++)
        bytes += frame_column_width(&self->shape, i);
    return bytes;
}

static bool move_rows(const spool *self, bool writing, uint64_t first, size_t count,
                      const frame *rows, size_t frame_row, failure *why)
{
    size_t columns = frame_column_count(&self->shape), row_bytes = bytes_in_row(self);
    while (count) {
        size_t within = first % FRAME_ROWS;
        size_t part = count < FRAME_ROWS - within ? count : FRAME_ROWS - within;
        uint64_t column_start = (first - within) * row_bytes;
        for (size_t i = 0; i < columns; i++) {
            size_t width = frame_column_width(&self->shape, i);
            if (width && !move_bytes(self, writing, rows->columns[i].cells + frame_row * width,
                                     part * width, column_start + within * width, why))
                return false;
            column_start += FRAME_ROWS * width;
        }
        first += part;
        frame_row += part;
        count -= part;
    }
    return true;
}

bool spool_append(spool *self, const frame *rows, failure *why)
{
    if (!move_rows(self, true, self->rows, rows->count, rows, 0, why))
        return false;
    self->rows += rows->count;
    return true;
}

bool spool_read(const spool *self, uint64_t first, size_t count, frame *into, size_t into_row,
                failure *why)
{
    return move_rows(self, false, first, count, into, into_row, why);
}

bool spool_read_frame(const spool *self, uint64_t first, frame *into, failure *why)
{
    uint64_t left = self->rows - first;
    into->count = left < FRAME_ROWS ? (size_t)left : FRAME_ROWS;
    return spool_read(self, first, into->count, into, 0, why);
}

static bool map_block(spool_replay *self, uint64_t start, uint64_t block_bytes, failure *why)
{
    if (self->mapped && start + block_bytes <= self->start + self->length)
        return true;
    if (self->mapped)
        munmap(self->mapped, self->length);
    self->start = start - start % (uint64_t)sysconf(_SC_PAGESIZE);
    self->length = start - self->start + (block_bytes > MAPPED_BYTES ? block_bytes : MAPPED_BYTES);
    void *mapped =
        mmap(NULL, self->length, PROT_READ, MAP_SHARED, self->tuples->file, (off_t)self->start);
    self->mapped = mapped == MAP_FAILED ? NULL : mapped;
    return self->mapped || report("map", errno, why);
}

const frame *spool_replay_next(spool_replay *self, failure *why)
{
    const frame_shape *shape = &self->tuples->shape;
    frame *rows = self->rows = self->rows ? self->rows : frame_create(shape, 0);
    uint64_t left = self->tuples->rows - self->next, row_bytes = bytes_in_row(self->tuples);
    uint64_t start = self->next * row_bytes;
    rows->count = left < FRAME_ROWS ? (size_t)left : FRAME_ROWS;
    if (!rows->count)
        return rows;
    if (!map_block(self, start, FRAME_ROWS * row_bytes, why))
        return NULL;
    char *cells = self->mapped + (start - self->start);
    for (size_t i = 0; i < rows->column_count; i++) {
        size_t width = frame_column_width(shape, i);
        rows->columns[i] = (frame_column){width ? cells : NULL, width};
        cells += FRAME_ROWS * width;
    }
    frame_follow_columns(rows, shape);
    self->next += rows->count;
    return rows;
}

void spool_replay_end(spool_replay *self)
{
    if (self->mapped)
        munmap(self->mapped, self->length);
    frame_destroy(self->rows);
}

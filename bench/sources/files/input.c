/* zlib's gzread waits for a full buffer, which would stall a live pipe, so this calls inflate. */
#include "sources/files/input.h"

#include "sources/files/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

/* Where xxHash has it, this makes its calls choose the widest vectors at run time. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum {
    STORED_BYTES = 1 << 16,
    HEAD_BYTES = 1 << 12,
    MAGIC_BYTES = 20, /* the most that it takes to know a binary format */
    GZIP_ONLY = 16 + MAX_WBITS
};

struct byte_input {
    int descriptor;
    bool is_file, packed, inside_member, member_ended;
    XXH3_state_t *hash;
    z_stream zip; /* next_in and avail_in track `stored`, packed or not */
    unsigned char stored[STORED_BYTES];
    char head[HEAD_BYTES];
    size_t head_length, head_given;
};

static const char gzip_magic[] = "\x1f\x8b";

bool input_check(const char *path, failure *why)
{
    struct stat status;
    if (string_equal(path, "-"))
        return true;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return fail(why, "%s", strerror(errno));
    return !S_ISDIR(status.st_mode) || fail(why, "it is a folder, not a file");
}

static bool read_stored(byte_input *self, void *bytes, size_t capacity, size_t *count, failure *why)
{
    ssize_t got;
    do
        got = read(self->descriptor, bytes, capacity);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return fail(why, "%s", strerror(errno));
    *count = (size_t)got;
    XXH3_128bits_update(self->hash, bytes, *count);
    return true;
}

static bool read_start(byte_input *self, failure *why)
{
    size_t count;
    self->zip.next_in = self->stored;
    do {
        if (!read_stored(self, self->stored + self->zip.avail_in, STORED_BYTES - self->zip.avail_in,
                         &count, why))
            return false;
        self->zip.avail_in += (uInt)count;
    } while (count && self->zip.avail_in < strlen(gzip_magic));

    self->packed = self->zip.avail_in >= strlen(gzip_magic) &&
                   memcmp(self->stored, gzip_magic, strlen(gzip_magic)) == 0;
    if (self->packed && inflateInit2(&self->zip, GZIP_ONLY) != Z_OK)
        memory_exhausted();
    return true;
}

/* A gzip file is one or more members, each with its own checksum. */
static bool unpack_some(byte_input *self, failure *why)
{
    /* Tapes and block devices pad a file with zeros, and gzip passes over them. */
    while (self->member_ended && self->zip.avail_in && !*self->zip.next_in) {
        self->zip.next_in++;
        self->zip.avail_in--;
    }
    if (self->member_ended && !self->zip.avail_in)
        return true;
    int status = inflate(&self->zip, Z_SYNC_FLUSH);
    if (status == Z_MEM_ERROR)
        memory_exhausted();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        const char *detail = self->zip.msg ? self->zip.msg : "unknown fault";
        return fail(why, "the gzip data are damaged: %s",
                    string_equal(detail, "incorrect data check") ? "wrong checksum" : detail);
    }
    self->inside_member = status != Z_STREAM_END;
    self->member_ended = !self->inside_member;
    if (self->member_ended)
        inflateReset(&self->zip);
    return true;
}

static bool read_packed(byte_input *self, void *bytes, size_t capacity, size_t *count, failure *why)
{
    self->zip.next_out = bytes;
    self->zip.avail_out = (uInt)capacity;
    for (;;) {
        if ((self->zip.avail_in || self->inside_member) && !unpack_some(self, why))
            return false;
        *count = capacity - self->zip.avail_out;
        if (*count)
            return true;
        if (self->zip.avail_in)
            continue;
        size_t stored;
        if (!read_stored(self, self->stored, STORED_BYTES, &stored, why))
            return false;
        if (!stored)
            return !self->inside_member ||
                   fail(why, "the gzip data are truncated: they end too soon");
        self->zip.next_in = self->stored;
        self->zip.avail_in = (uInt)stored;
    }
}

static bool read_unpacked(byte_input *self, void *bytes, size_t capacity, size_t *count,
                          failure *why)
{
    if (self->packed)
        return read_packed(self, bytes, capacity, count, why);
    if (!self->zip.avail_in)
        return read_stored(self, bytes, capacity, count, why);
    *count = capacity < self->zip.avail_in ? capacity : self->zip.avail_in;
    memcpy(bytes, self->zip.next_in, *count);
    self->zip.next_in += *count;
    self->zip.avail_in -= (uInt)*count;
    return true;
}

/* A pipe may send a line and then nothing for long. */
static bool read_head(byte_input *self, failure *why)
{
    size_t count;
    do {
        if (!read_unpacked(self, self->head + self->head_length, HEAD_BYTES - self->head_length,
                           &count, why))
            return false;
        self->head_length += count;
    } while (count && self->head_length < MAGIC_BYTES &&
             !memchr(self->head, '\n', self->head_length));
    const char *cause = foreign_cause(input_head(self));
    return !cause || fail(why, "%s", cause);
}

byte_input *input_open(const char *path, failure *why)
{
    if (!input_check(path, why))
        return NULL;
    bool standard = string_equal(path, "-");
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        failure_set(why, "%s", strerror(errno));
        return NULL;
    }

    byte_input *self = memory_new(1, sizeof *self);
    struct stat status;
    self->descriptor = descriptor;
    self->is_file = !standard && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    if (!(self->hash = XXH3_createState()))
        memory_exhausted();
    XXH3_128bits_reset(self->hash);
    if (read_start(self, why) && read_head(self, why))
        return self;
    input_close(self);
    return NULL;
}

span input_head(const byte_input *self)
{
    return (span){self->head, self->head + self->head_length};
}

bool input_read(byte_input *self, void *bytes, size_t capacity, size_t *count, failure *why)
{
    size_t left = self->head_length - self->head_given;
    *count = capacity < left ? capacity : left;
    memcpy(bytes, self->head + self->head_given, *count);
    self->head_given += *count;
    /* The first block of rows settles how a column is read, so it takes all that is at hand. */
    bool may_wait = !self->is_file && (!self->zip.avail_in || self->head_length < HEAD_BYTES);
    if (!self->head_length || *count == capacity || (*count && may_wait))
        return true;
    size_t more;
    if (!read_unpacked(self, (char *)bytes + *count, capacity - *count, &more, why))
        return false;
    *count += more;
    return true;
}

void input_hash_also(byte_input *self, const void *bytes, size_t count)
{
    XXH3_128bits_update(self->hash, bytes, count);
}

bool input_is_file(const byte_input *self)
{
    return self->is_file;
}

bool input_is_packed(const byte_input *self)
{
    return self->packed;
}

void input_hash(const byte_input *self, char hex[33])
{
    XXH128_hash_t hash = XXH3_128bits_digest(self->hash);
    snprintf(hex, 33, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

void input_close(byte_input *self)
{
    if (!self)
        return;
    if (self->packed)
        inflateEnd(&self->zip);
    XXH3_freeState(self->hash);
    close(self->descriptor);
    free(self);
}

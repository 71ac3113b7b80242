/* The bytes of a file or pipe, unpacked if they are gzip, and hashed as they are stored. */
#ifndef BENCH_SOURCES_FILES_INPUT_H
#define BENCH_SOURCES_FILES_INPUT_H

#include "util/span.h"
#include "util/text.h"

typedef struct byte_input byte_input;

/* Messages from here name the cause alone; the caller knows what to call the file. */

/* Checks what can be checked without opening it, which would disturb a named pipe. */
bool input_check(const char *path, failure *why);

/* The path - is standard input. Refuses one that is packed by another program, or foreign. */
byte_input *input_open(const char *path, failure *why);

/* Its first few bytes, which are still to be read. Empty only if the input is. */
span input_head(const byte_input *self);

/* Waits only until there is a byte. *count is 0 at the end. */
bool input_read(byte_input *self, void *bytes, size_t capacity, size_t *count, failure *why);

/* For data that the file only points to. */
void input_hash_also(byte_input *self, const void *bytes, size_t count);

bool input_is_file(const byte_input *self); /* so its path can be opened and read again */
bool input_is_packed(const byte_input *self);
void input_hash(const byte_input *self, char hex[33]); /* of the bytes so far */
void input_close(byte_input *self);                    /* accepts NULL */

#endif

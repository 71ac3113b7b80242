/* The 64 bits that stand for a cell as a key, a group or a category. Saved sketches depend on
 * them, and they are the same in every format. */
#ifndef BENCH_SOURCES_FILES_IDENTITY_H
#define BENCH_SOURCES_FILES_IDENTITY_H

#include "util/span.h"
#include "util/text.h"

uint64_t whole_identity(bool negative, uint64_t size);
uint64_t real_identity(double cell);
uint64_t cell_identity(span cell);

/* An IPv4 address is its number; an IPv6 address is hashed. `length` is 4 or 16. */
uint64_t address_identity(const uint8_t *bytes, size_t length);
bool cell_is_address(span cell, uint64_t *identity);

/* These add the one spelling that names all the cells of an identity. */
void cell_spell(span cell, text *name);
void address_spell(const uint8_t *bytes, size_t length, text *name);

#endif

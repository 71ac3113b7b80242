/* A component's name and parameters, in saved form. Each parameter is one word, or a list a count
 * and then one for each item, in the order of the descriptor: so a new parameter goes last. */
#ifndef WEIR_INTERNAL_SAVED_OPTIONS_H
#define WEIR_INTERNAL_SAVED_OPTIONS_H

#include "internal/bytes.h"
#include "internal/descriptor.h"
#include "internal/heap.h"

typedef struct {
    char text[32];
} weir_saved_name;

void weir_write_name(weir_writer *writer, const weir_descriptor *descriptor);
/* Fit to be printed: other bytes become '?'. */
weir_saved_name weir_read_name(weir_reader *reader);

/* A parameter that is not a list. Equal values give equal words. */
uint64_t weir_param_word(const weir_param *param, const void *options);

void weir_write_params(weir_writer *writer, const weir_descriptor *descriptor, const void *options);
/* Parameters that are newer than the bytes keep what `options` holds. Ranges are not checked. */
void weir_read_params(weir_reader *reader, const weir_descriptor *descriptor, void *options);

/* For options that begin with a size and an allocator: the defaults, with the saved parameters and
 * this heap's allocator. The caller frees their options_size bytes. NULL when memory runs out. */
void *weir_read_options(weir_reader *reader, const weir_descriptor *descriptor, weir_heap *heap);

void weir_write_reals(weir_writer *writer, const double *values, size_t count);
void weir_read_reals(weir_reader *reader, double *values, size_t count);
bool weir_read_flag(weir_reader *reader);

/* The status of a load that has read all it wants: WEIR_ERROR_CORRUPT if the reader failed or has
 * bytes left, or if `status` is any failure but of memory. */
WEIR_MUST_USE weir_status weir_envelope_verdict(const weir_envelope *envelope,
                                                const weir_reader *reader, weir_status status,
                                                weir_error *error);

#endif

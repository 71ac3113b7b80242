/* What every part of libweir shares: version, errors and allocators.
 *
 * Rules of the whole API:
 * - A call that can fail returns a weir_status. Outputs come last, then an optional weir_error.
 *   A failed create leaves the handle NULL and nothing to free.
 * - Every create has a destroy, which accepts NULL. Arguments are borrowed for the call only.
 * - A struct that begins with `size` may gain fields in later releases. Start it from its
 *   WEIR_..._INIT macro. NULL options mean the defaults. A later field lies past the old size and
 *   is zero by default, so an older library takes newer options unless they set what it lacks.
 * - Any other pointer that is NULL gets WEIR_ERROR_ARGUMENT, but for `error` and for an array of no
 *   elements. A call that returns no status then does nothing, and returns 0, false or NaN.
 * - All randomness comes from a seed. One handle is used by one thread at a time. */
#ifndef WEIR_BASE_H
#define WEIR_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEIR_VERSION "1.1.0"

#ifdef __GNUC__
#define WEIR_API __attribute__((visibility("default")))
#define WEIR_MUST_USE __attribute__((warn_unused_result))
#else
#define WEIR_API
#define WEIR_MUST_USE
#endif

#ifdef __cplusplus
#define WEIR_BEGIN_DECLS extern "C" {
#define WEIR_END_DECLS }
#else
#define WEIR_BEGIN_DECLS
#define WEIR_END_DECLS
#endif

WEIR_BEGIN_DECLS

typedef enum weir_status {
    WEIR_OK = 0,
    WEIR_ERROR_ARGUMENT = 1,  /* a value outside its documented range */
    WEIR_ERROR_MEMORY = 2,    /* the allocator returned NULL */
    WEIR_ERROR_MISMATCH = 3,  /* two things that cannot be combined */
    WEIR_ERROR_CORRUPT = 4,   /* saved bytes that are cut, damaged or of another format */
    WEIR_ERROR_LIMIT = 5,     /* past a stated capacity */
    WEIR_ERROR_STATE = 6,     /* a call out of order */
    WEIR_ERROR_INFEASIBLE = 7 /* a valid question with no solution */
} weir_status;

/* Written only when a call fails. The layout is final. */
typedef struct weir_error {
    weir_status status;
    char message[252];
} weir_error;

/* Where a handle gets all its memory; NULL means malloc. It must outlive the handle.
 * `allocate` returns a block aligned as malloc's are, or NULL, and is never asked for 0 bytes.
 * `release` gets the size that was asked for. The layout is final. */
typedef struct weir_allocator {
    void *(*allocate)(void *context, size_t bytes);
    void (*release)(void *context, void *block, size_t bytes);
    void *context;
} weir_allocator;

/* Counts the bytes requested through `allocator`, and takes them from malloc. Do not move or copy
 * it after init. The layout is final. */
typedef struct weir_counting_allocator {
    weir_allocator allocator;
    size_t live;
    size_t peak;
} weir_counting_allocator;

WEIR_API void weir_counting_allocator_init(weir_counting_allocator *counter);

/* The version of the library that is running, which may be later than WEIR_VERSION. */
WEIR_API const char *weir_version(void);

WEIR_END_DECLS

#endif

#include "tests/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t calls, fail_at, live, wrong_sizes;
} ledger;

enum {
    HEADER = 16 /* holds the block's size, and keeps malloc's alignment */
};

static void *allocate(void *context, size_t bytes)
{
    ledger *books = context;
    char *block = books->calls++ == books->fail_at ? NULL : malloc(HEADER + bytes);
    if (!block)
        return NULL;
    memcpy(block, &bytes, sizeof bytes);
    books->live += bytes;
    return memset(block + HEADER, 0xa5, bytes);
}

static void release(void *context, void *block, size_t bytes)
{
    ledger *books = context;
    char *start = (char *)block - HEADER;
    books->wrong_sizes += memcmp(start, &bytes, sizeof bytes) != 0;
    books->live -= bytes;
    free(start);
}

void fail_each_allocation(weir_status (*scenario)(const weir_allocator *allocator, void *context),
                          void *context)
{
    for (size_t fail_at = 0;; fail_at++) {
        ledger books = {.fail_at = fail_at};
        weir_status status = scenario(&(weir_allocator){allocate, release, &books}, context);
        bool refused = books.calls > fail_at;
        ck_assert_msg(status == (refused ? WEIR_ERROR_MEMORY : WEIR_OK),
                      "status %d with allocation %zu failing", status, fail_at);
        ck_assert_msg(!books.wrong_sizes, "a block was released with another size");
        ck_assert_msg(!books.live, "%zu bytes leak when allocation %zu fails", books.live, fail_at);
        if (!refused) {
            ck_assert_msg(fail_at > 0, "the scenario never used the allocator");
            return;
        }
    }
}

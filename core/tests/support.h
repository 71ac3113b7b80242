/* What every test program shares. Each NAME_test.c is one program, and defines add_tests. */
#ifndef WEIR_TESTS_SUPPORT_H
#define WEIR_TESTS_SUPPORT_H

#include <check.h>
#include <math.h>
#include <weir/base.h>

void add_tests(void);

/* Runs `test` with _i from 0 to rounds - 1. One that needs data is skipped without it. */
void add_test(const TTest *test, int rounds, bool needs_data);
void add_test_list(const TTest *const *list, bool needs_data);

#define ADD_TESTS(...) add_test_list((const TTest *const[]){__VA_ARGS__, NULL}, false)
#define ADD_DATA_TESTS(...) add_test_list((const TTest *const[]){__VA_ARGS__, NULL}, true)
#define ADD_LOOP_TEST(test, rounds) add_test(test, (int)(rounds), false)

#ifndef LENGTH
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#endif

/* The absolute path of a file under $WEIR_TEST_DATA, good until the next call. */
const char *test_data_path(const char *name);

#define assert_ok(call) ck_assert_int_eq(call, WEIR_OK)

#define assert_near(actual, expected, relative)                                                    \
    check_near(actual, expected, relative, #actual, __FILE__, __LINE__)
void check_near(double actual, double expected, double relative, const char *what, const char *file,
                int line);

/* Calls `scenario` with its first allocation failing, then its second, and so on until none does.
 * It must return WEIR_ERROR_MEMORY each time and WEIR_OK at the end, and release every block with
 * the size it asked for. */
void fail_each_allocation(weir_status (*scenario)(const weir_allocator *allocator, void *context),
                          void *context);

#endif

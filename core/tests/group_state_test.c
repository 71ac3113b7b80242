/* A table of groups as a handle: its memory, its saved form, and the calls that it refuses. */
#include "internal/bytes.h"
#include "internal/groups.h"
#include "internal/hash.h"
#include "tests/group_pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <weir/quantile.h>

/* 50 keys pass through each window and never come back. Key 0 comes every 20th window. */
START_TEST(memory_follows_the_groups_that_are_alive)
{
    weir_counting_allocator counter;
    weir_counting_allocator_init(&counter);
    pipeline self = start(SUM, 1, &counter.allocator);
    uint64_t next = 1;
    for (int window = 0; window < 400; window++) {
        for (int i = 0; i < 50; i++)
            add(&self, 0.1, next++, 1);
        if (window % 20 == 0)
            add(&self, 0.1, 0, 1);
        close_pane(&self);
    }
    ck_assert_uint_eq(weir_groups_count(self.groups), 50 * WEIR_GROUP_LEASE + 1);
    ck_assert_uint_lt(counter.live, 2 * WEIR_GROUP_BYTES * weir_groups_count(self.groups));
    for (int window = 0; window < 100; window++)
        close_pane(&self);
    ck_assert_uint_eq(weir_groups_count(self.groups), 1);
    ck_assert_uint_eq(weir_groups_key(self.groups, 0), 0);
    ck_assert_uint_lt(counter.live, 16384);
    stop(&self);
}
END_TEST

START_TEST(a_long_pane_takes_no_more_memory_than_a_short_one)
{
    weir_counting_allocator counter;
    weir_counting_allocator_init(&counter);
    pipeline self = start(COUNT, 1, &counter.allocator);
    for (uint64_t i = 0; i < 200000; i++)
        add(&self, 0.5, i % 3, 1);
    close_pane(&self);
    ck_assert_uint_lt(counter.peak, 1 << 20);
    ck_assert_double_eq(answer_of(&self, self.raw, 0).estimate, 2 * 66667);
    stop(&self);
}
END_TEST

static void feed(pipeline *self, uint64_t *random, int panes)
{
    for (int i = 1; i <= 10 * panes + 5; i++) {
        uint64_t key = weir_random_next(random) % 7;
        add(self, 0.2, key, weir_random_unit(random) - 0.2);
        if (i % 10 == 0)
            close_pane(self);
    }
}

static unsigned char *saved_form(const weir_groups *groups, size_t *length)
{
    assert_ok(weir_groups_save(groups, NULL, 0, length, NULL));
    unsigned char *bytes = malloc(*length);
    ck_assert_int_eq(weir_groups_save(groups, bytes, *length - 1, length, NULL), WEIR_ERROR_LIMIT);
    assert_ok(weir_groups_save(groups, bytes, *length, length, NULL));
    return bytes;
}

START_TEST(a_loaded_table_goes_on_as_the_saved_one_does)
{
    pipeline first = start(_i, 2, NULL), second = start(_i, 2, NULL);
    uint64_t one = 1, other = 1;
    feed(&first, &one, 6);
    feed(&second, &other, 6);
    size_t length;
    unsigned char *bytes = saved_form(first.groups, &length);
    weir_groups_destroy(second.groups);
    assert_ok(weir_groups_load(bytes, length, NULL, &second.groups, NULL));
    for (int round = 0; round < 3; round++) {
        for (uint64_t key = 0; key < 8; key++) {
            weir_answer kept = answer_of(&first, first.adaptive, key);
            weir_answer loaded = answer_of(&second, second.adaptive, key);
            ck_assert_mem_eq(&kept, &loaded, sizeof kept);
        }
        feed(&first, &one, 1);
        feed(&second, &other, 1);
    }
    free(bytes);
    stop(&first);
    stop(&second);
}
END_TEST

/* A fixture is never rewritten. Its table was fed as this one is, by release 1.1. */
START_TEST(a_released_table_opens)
{
    static const char *const paths[] = {"core/tests/fixtures/sum.groups",
                                        "core/tests/fixtures/count.groups",
                                        "core/tests/fixtures/avg.groups"};
    pipeline self = start(_i, 2, NULL);
    feed(&self, &(uint64_t){1}, 6);
    unsigned char bytes[1 << 14];
    FILE *file = fopen(paths[_i], "rb");
    ck_assert_ptr_nonnull(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    pipeline old = self;
    assert_ok(weir_groups_load(bytes, length, NULL, &old.groups, NULL));
    ck_assert_uint_eq(weir_groups_count(old.groups), 7);
    for (uint64_t key = 0; key < 7; key++)
        assert_near(answer_of(&old, self.adaptive, key).estimate,
                    answer_of(&self, self.adaptive, key).estimate, 1e-9);
    weir_groups_destroy(old.groups);
    stop(&self);
}
END_TEST

/* With the checksum mended, a changed byte gives an error or a table that can be used. */
START_TEST(damaged_bytes_are_refused_or_harmless)
{
    pipeline self = start(AVG, 2, NULL);
    uint64_t random = 1;
    feed(&self, &random, 3);
    size_t length, refused = 0;
    unsigned char *bytes = saved_form(self.groups, &length);
    weir_groups *loaded;
    ck_assert_int_eq(weir_groups_load(bytes, length - 1, NULL, &loaded, NULL), WEIR_ERROR_CORRUPT);
    for (size_t at = 0; at < length - 8; at++) {
        bytes[at] ^= 0x41;
        weir_envelope_seal(bytes, length);
        refused += weir_groups_load(bytes, length, NULL, &loaded, NULL) == WEIR_ERROR_CORRUPT;
        for (int pane = 0; pane < 4; pane++)
            weir_groups_close(loaded);
        weir_groups_destroy(loaded);
        bytes[at] ^= 0x41;
    }
    ck_assert_uint_gt(refused, 100);
    free(bytes);
    stop(&self);
}
END_TEST

START_TEST(mistakes_are_refused)
{
    pipeline self = start(SUM, 1, NULL), other = start(COUNT, 1, NULL);
    weir_query *median;
    weir_groups *made;
    assert_ok(weir_query_create_quantile(NULL, &median, NULL));
    ck_assert_int_eq(weir_groups_create(median, NULL, &made, NULL), WEIR_ERROR_MISMATCH);
    weir_query_destroy(median);

    uint64_t keys[] = {1, 2};
    double values[] = {1, NAN};
    weir_answer answer = WEIR_ANSWER_INIT;
    size_t length;
    close_pane(&other);
    ck_assert_int_eq(weir_groups_answer(self.groups, other.raw, 1, 0.05, &answer, NULL),
                     WEIR_ERROR_STATE);
    close_pane(&self);
    ck_assert_int_eq(weir_groups_answer(self.groups, other.raw, 1, 0.05, &answer, NULL),
                     WEIR_ERROR_MISMATCH);
    const weir_status statuses[] = {
        weir_groups_create(NULL, NULL, &made, NULL),
        weir_groups_create(self.query, NULL, NULL, NULL),
        weir_groups_create(self.query, &(weir_groups_options){sizeof(weir_groups_options), NULL, 0},
                           &made, NULL),
        weir_groups_add(NULL, 1, keys, values, 1, NULL),
        weir_groups_add(self.groups, 0, keys, values, 1, NULL),
        weir_groups_add(self.groups, 1, NULL, values, 1, NULL),
        weir_groups_add(self.groups, 1, keys, NULL, 1, NULL),
        weir_groups_add(self.groups, 1, keys, values, 2, NULL),
        weir_groups_add_kept(self.groups, NULL, keys, NULL),
        weir_groups_add_kept(self.groups, &(weir_kept){.rate = 1}, keys, NULL),
        weir_groups_answer(NULL, self.raw, 1, 0.05, &answer, NULL),
        weir_groups_answer(self.groups, NULL, 1, 0.05, &answer, NULL),
        weir_groups_answer(self.groups, self.raw, 1, 1, &answer, NULL),
        weir_groups_answer(self.groups, self.raw, 1, 0.05, NULL, NULL),
        weir_groups_answer(self.groups, self.raw, 1, 0.05, &(weir_answer){0}, NULL),
        weir_groups_save(NULL, NULL, 0, &length, NULL),
        weir_groups_save(self.groups, NULL, 0, NULL, NULL),
        weir_groups_load(NULL, 8, NULL, &made, NULL),
        weir_groups_load(keys, 8, NULL, NULL, NULL),
    };
    for (size_t i = 0; i < LENGTH(statuses); i++)
        ck_assert_msg(statuses[i] == WEIR_ERROR_ARGUMENT, "call %zu gave %d", i, statuses[i]);
    close_pane(&self);
    ck_assert_uint_eq(weir_groups_count(self.groups), 0);
    ck_assert(!weir_groups_count(NULL) && !weir_groups_key(NULL, 0) &&
              !weir_groups_sampled(NULL, 0));
    stop(&self);
    stop(&other);
}
END_TEST

static weir_status fill_and_copy(const weir_allocator *allocator, void *query)
{
    weir_groups_options options = {sizeof options, allocator, 2};
    weir_groups *groups, *copy = NULL;
    weir_status status = weir_groups_create(query, &options, &groups, NULL);
    for (uint64_t key = 0; key < 50 && !status; key++) {
        status = weir_groups_add(groups, 0.5, &key, NULL, 1, NULL);
        if (key == 30)
            weir_groups_close(groups);
    }
    if (!status) {
        size_t length;
        unsigned char *bytes = saved_form(groups, &length);
        status = weir_groups_load(bytes, length, allocator, &copy, NULL);
        free(bytes);
    }
    weir_groups_destroy(copy);
    weir_groups_destroy(groups);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    weir_query *count;
    assert_ok(weir_query_create_count(NULL, &count, NULL));
    fail_each_allocation(fill_and_copy, count);
    weir_query_destroy(count);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(
        memory_follows_the_groups_that_are_alive, a_long_pane_takes_no_more_memory_than_a_short_one,
        damaged_bytes_are_refused_or_harmless, mistakes_are_refused, every_allocation_may_fail);
    ADD_LOOP_TEST(a_loaded_table_goes_on_as_the_saved_one_does, QUERIES);
    ADD_LOOP_TEST(a_released_table_opens, QUERIES);
}

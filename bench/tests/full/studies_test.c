#include "tests/studies.h"
#include "tests/support.h"

START_TEST(adaptive_meets_its_targets_on_the_suite)
{
    check_suite("");
}
END_TEST

START_TEST(adaptive_meets_its_targets_on_sliding_windows)
{
    check_sliding_windows("");
}
END_TEST

START_TEST(adaptive_meets_its_targets_on_hostile_streams)
{
    check_hostile_streams();
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(adaptive_meets_its_targets_on_the_suite,
              adaptive_meets_its_targets_on_sliding_windows,
              adaptive_meets_its_targets_on_hostile_streams);
}

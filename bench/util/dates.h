/* Dates, as nanoseconds since the start of 1970 in UTC. */
#ifndef BENCH_UTIL_DATES_H
#define BENCH_UTIL_DATES_H

typedef enum {
    DATE_ORDER_AUTO,
    DATE_ORDER_DMY,
    DATE_ORDER_MDY,
    DATE_ORDER_YMD
} date_order;

#endif

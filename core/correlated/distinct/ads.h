/* The all-distances sketch of ads.c, for rarity.c to build on. */
#ifndef WEIR_CORRELATED_DISTINCT_ADS_H
#define WEIR_CORRELATED_DISTINCT_ADS_H

#include "correlated/distinct/ads_filter.h"
#include "correlated/distinct/common.h"
#include "correlated/distinct/minima.h"

typedef struct {
    const weir_correlated_setup *setup;
    size_t sample;
    double relative_error;
    weir_ads_filter filter;
    weir_minima minima;
    double *sums; /* NULL, or as of the last pruning: the estimate of the keys up to each entry */
    size_t sum_count;
} weir_ads;

void weir_ads_start(weir_ads *self, const weir_correlated_setup *setup, size_t sample);
void weir_ads_release(void *state);

weir_status weir_ads_offer(weir_ads *self, weir_minimum offered, weir_error *error);
/* Leaves only the entries that belong, sorted. */
weir_status weir_ads_tidy(weir_ads *self, weir_error *error);

weir_status weir_ads_save(void *state, weir_writer *writer, weir_error *error);
weir_status weir_ads_read(weir_ads *self, weir_reader *reader,
                          weir_error *error); /* once started */

#endif

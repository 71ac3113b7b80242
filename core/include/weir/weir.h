/* All of libweir. The rules that its headers share are in base.h. */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

#include <weir/adaptive.h>
#include <weir/base.h>
#include <weir/bins.h>
#include <weir/bound.h>
#include <weir/correlated.h>
#include <weir/deletions.h>
#include <weir/detector.h>
#include <weir/distinct.h>
#include <weir/exact.h>
#include <weir/groups.h>
#include <weir/histogram.h>
#include <weir/kmeans.h>
#include <weir/law_zaniolo.h>
#include <weir/method.h>
#include <weir/moments.h>
#include <weir/naive_bayes.h>
#include <weir/named.h>
#include <weir/planner.h>
#include <weir/quantile.h>
#include <weir/query.h>
#include <weir/reduction.h>
#include <weir/sampler.h>
#include <weir/shed_moments.h>
#include <weir/shedder.h>
#include <weir/window.h>

#endif

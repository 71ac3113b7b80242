/* Warns of values under `names`, `order` and `colours` that the result lacks. It is no error, since
 * an override or another result may rightly lack one. */
#ifndef BENCH_REPORT_SELECT_NAMING_H
#define BENCH_REPORT_SELECT_NAMING_H

#include "report/select/spec.h"

/* Of a resolved figure's or table's own keys. A value that `where` leaves out is not lacking. */
void naming_check_spec(const subject *topic, const spec *wanted);

/* Of the config's `style`. One style may serve many results, so only a misspelling is named. */
void naming_check_style(const subject *topic);

#endif

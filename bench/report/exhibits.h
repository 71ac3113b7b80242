/* The figures and tables of a subject, and the files that they become. */
#ifndef BENCH_REPORT_EXHIBITS_H
#define BENCH_REPORT_EXHIBITS_H

#include "report/folder.h"
#include "report/select/spec.h"
#include "report/tables/sheet.h"

typedef struct {
    spec_list figures; /* the config's, or else the kind's */
    spec_list kind_figures, tables, headline;
} exhibits;

bool exhibits_read(arena *memory, const subject *topic, exhibits *found, failure *why);

/* NULL if the list lacks it; every name in the list is offered to `mend`. */
const spec *exhibits_find(spec_list list, const char *name, suggestion *mend);

/* Writes all that it can; `why` is then the first failure. A kind's figure that does not apply is
 * one only if it was chosen. */
bool exhibits_write(const subject *topic, spec_list figures, spec_list tables,
                    const destination *where, failure *why);

/* Those of the kind's headline tables that apply. After the first, they get half the rows. */
void exhibits_print_headline(const subject *topic, spec_list headline, sheet_format format,
                             size_t max_rows, FILE *out);

#endif

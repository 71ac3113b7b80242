/* Turns stored rows into the tables of a result: sorted, with their axes and a summary. */
#ifndef BENCH_RUN_ASSEMBLE_H
#define BENCH_RUN_ASSEMBLE_H

#include "run/ledger.h"
#include "run/row_store.h"
#include "util/files.h"

typedef enum {
    FORM_WHOLE,
    FORM_SHARD, /* with the column `cell` too */
    FORM_PART   /* with `cell`, but no axes and no summary */
} result_form;

typedef struct {
    row_store *store;
    row_index *rows;            /* they get sorted */
    const ledger *named, *held; /* as for ledger_record */
    const result *described;    /* the attributes */
    result_form form;
} assembly;

/* Leaves the draft open, to publish or discard. A small result is also left in `copy`, if that is
 * not NULL, which spares reading it. */
bool assemble_into_draft(const assembly *self, const draft *file, result *copy, failure *why);
bool assemble_in_memory(const assembly *self, result *made, failure *why);

#endif

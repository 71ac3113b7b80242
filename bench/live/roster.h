/* The names of the groups that are alive. */
#ifndef BENCH_LIVE_ROSTER_H
#define BENCH_LIVE_ROSTER_H

#include "store/key_names.h"

#include <weir/groups.h>

/* Starts as {0}. */
typedef struct {
    key_names known;
    int64_t *panes; /* by the key's number: the latest in which it has a row */
    size_t capacity, after_sweep;
} group_roster;

/* Notes a row of the group. False if it has no name yet. */
bool roster_touch(group_roster *self, uint64_t key, int64_t pane);
void roster_add(group_roster *self, uint64_t key, int64_t pane, const char *name);

/* "" if it has none. */
const char *roster_find(const group_roster *self, uint64_t key);

/* Now and then forgets the groups that are neither in the table nor in a pane after `closed`. */
void roster_sweep(group_roster *self, const weir_groups *table, int64_t closed);

void roster_save(const group_roster *self, weir_writer *writer);
void roster_load(group_roster *self, weir_reader *reader);
void roster_free(group_roster *self);

#endif

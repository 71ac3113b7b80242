/* OUTPUT.previous/ holds what runs would have lost. Entry N is the result N.h5, the folder of parts
 * N.parts, or both. */
#ifndef BENCH_RUN_PREVIOUS_H
#define BENCH_RUN_PREVIOUS_H

#include "store/result.h"
#include "util/files.h"

/* The results and parts of all entries, the latest first. */
path_list previous_files(arena *memory, const char *output_path);

/* The parts in a folder, in the order of their names. */
path_list parts_in(arena *memory, const char *folder);

/* The path of the next entry, less its ending. */
const char *previous_next(arena *memory, const char *output_path);

/* Keeps the last three entries, the one with the most work, and any that a user has added to. */
void previous_prune(const char *output_path, const result *current);

#endif

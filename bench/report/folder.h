/* A folder of figures and tables. A hidden list in it names the result that it shows, and the files
 * that weir wrote, with their hashes. So weir replaces and removes only its own, unchanged files.
 */
#ifndef BENCH_REPORT_FOLDER_H
#define BENCH_REPORT_FOLDER_H

#include "report/select/subject.h"

enum {
    MAX_EXHIBIT_FILES = 6
};

typedef struct {
    const char *extension;
    const char *bytes; /* NULL if it could not be made this time */
    size_t length;
} exhibit_file;

/* The files of one figure or table. */
typedef struct {
    const char *name;
    exhibit_file files[MAX_EXHIBIT_FILES];
    size_t count;
    failure why; /* "" unless it failed */
} exhibit;

typedef struct {
    const char *folder;
    size_t threads;
    name_list inputs;   /* files not to replace, besides the result's own inputs */
    const char *origin; /* the file that describes the exhibits; NULL for the result's config */
    bool chosen;        /* they were asked for by name, and are not all that `origin` has */
} destination;

/* Writes each exhibit unless it would replace a file of someone else's, which becomes its failure.
 * Then removes what is stale: the files of another result, and those that `origin` once gave and
 * gives no more. False if the folder itself cannot be kept. */
bool folder_publish(const subject *topic, const destination *where, exhibit *all, size_t count,
                    failure *why);

#endif

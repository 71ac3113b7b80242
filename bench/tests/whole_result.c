/* The program streams its results; tests find it easier to hold them whole. */
#include "store/result_writer.h"
#include "tests/program.h"

bool result_save(const result *self, const char *path, failure *why)
{
    double cells = 0;
    for (size_t i = 0; i < self->table_count; i++)
        cells += (double)(self->tables[i]->rows * self->tables[i]->column_count);
    draft file;
    if (!draft_open(&file, path, why))
        return false;
    result_writer *writer = result_writer_start(&file, cells);
    for (size_t i = 0; i < self->table_count; i++)
        result_writer_add(writer, self->tables[i], true);
    if (result_writer_finish(writer, self, why))
        return draft_publish(&file, why);
    draft_discard(&file);
    return false;
}

bool result_load(const char *path, result *loaded, failure *why)
{
    result opened;
    bool read = result_open(path, &opened, why);
    *loaded = (result){.has_additions = opened.has_additions,
                       .has_additions_in_tables = opened.has_additions_in_tables};
    result_copy_attributes(loaded, &opened);
    for (size_t i = 0; read && i < opened.table_count; i++) {
        result_add_table(loaded, result_piece(&opened, opened.tables[i]->name, NULL, 0));
        read = result_read(&opened, 0, opened.tables[i]->rows, loaded->tables[i], why);
    }
    result_free(&opened);
    if (!read)
        result_free(loaded);
    return read;
}

/* Reads the cells of an opened result. Figures and tables read the same columns again and again,
 * so answers are kept: those of few values, which are small, and the others while all are few. */
#include "store/result.h"
#include "store/result_file.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_KEPT_BYTES = 128 << 20,
    MOST_KEPT_BYTES_FOR_PLAIN_CELLS = 16 << 20
};

void result_file_close(struct result_file *self)
{
    if (!self)
        return;
    isolated_end(&self->reader);
    pthread_mutex_destroy(&self->lock);
    for (size_t i = 0; i < self->kept.count; i++)
        free(self->answers[i]);
    numbering_free(&self->kept);
    free(self->answers);
    free(self->columns);
    free(self->path);
    free(self);
}

bool result_file_fail(const struct result_file *self, failure *why)
{
    return fail(why, "%s: damaged: a part of it fails its checksum or cannot be read", self->path);
}

static uint32_t code_of(column *into, const uint8_t *cell, size_t width, char *room)
{
    return dictionary_code(&into->words, memcpy(room, cell, width));
}

static void decode_words(const uint8_t *answer, size_t width, column *into, size_t at, size_t count)
{
    const uint8_t *cells = answer + 1, *picks = cells + answer[0] * width;
    char *word = memory_new(width + 1, 1);
    uint32_t codes[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < answer[0]; i++)
        codes[i] = code_of(into, cells + i * width, width, word);
    if (answer[0] == 1)
        column_fill_code(into, at, count, codes[0]);
    for (size_t i = 0; answer[0] != 1 && i < count; i++)
        column_set_code(into, at + i,
                        answer[0] ? codes[picks[i]]
                                  : code_of(into, cells + i * width, width, word));
    free(word);
}

static void decode_numbers(const uint8_t *answer, int64_t *into, size_t count)
{
    int64_t values[UINT8_MAX + 1] = {0};
    const uint8_t *picks = answer + 1 + answer[0] * sizeof *values;
    if (!answer[0]) {
        memcpy(into, answer + 1, count * sizeof *into);
        return;
    }
    memcpy(values, answer + 1, answer[0] * sizeof *values);
    for (size_t i = 0; i < count; i++)
        into[i] = values[answer[0] == 1 ? 0 : picks[i]];
}

static void decode(const struct result_file *self, cell_request asked, const uint8_t *answer,
                   column *into, size_t at)
{
    if (into->type == COLUMN_TEXT)
        decode_words(answer, self->columns[asked.column].cell_bytes, into, at, asked.count);
    else
        decode_numbers(answer, into->integers + at, asked.count);
}

static bool receive(struct result_file *self, cell_request asked, column *into, size_t at)
{
    uint8_t values;
    if (!socket_receive(self->reader.socket, &values, 1))
        return false;
    size_t width = self->columns[asked.column].cell_bytes;
    size_t length = values ? values * width + (values > 1 ? asked.count : 0) : asked.count * width;
    uint8_t *answer = memory_resize(NULL, 1 + length, 1);
    answer[0] = values;
    bool received = socket_receive(self->reader.socket, answer + 1, length);
    if (received)
        decode(self, asked, answer, into, at);
    if (!received ||
        self->kept_bytes > (values ? MOST_KEPT_BYTES : MOST_KEPT_BYTES_FOR_PLAIN_CELLS)) {
        free(answer);
        return received;
    }
    size_t place = numbering_add(&self->kept, &asked);
    self->answers = memory_reserve(self->answers, &self->answer_capacity, place + 1, sizeof answer);
    self->answers[place] = answer;
    self->kept_bytes += length;
    return true;
}

/* `numbers` are those of the piece's columns. All that are not kept are asked for at once, so that
 * the reader need not wait between them. */
static bool fetch(struct result_file *self, const size_t *numbers, size_t first, size_t count,
                  table *piece)
{
    cell_request *requests = memory_new(piece->column_count, sizeof *requests);
    column **targets = memory_new(piece->column_count, sizeof *targets);
    size_t asked = 0;
    for (size_t i = 0; i < piece->column_count; i++) {
        requests[asked] = (cell_request){numbers[i], first, count};
        size_t place = numbering_find(&self->kept, &requests[asked]);
        if (place == SIZE_MAX)
            targets[asked++] = piece->columns[i];
        else
            decode(self, requests[asked], self->answers[place], piece->columns[i], piece->rows);
    }
    bool fetched = socket_send(self->reader.socket, requests, asked * sizeof *requests);
    for (size_t i = 0; fetched && i < asked; i++)
        fetched = receive(self, requests[i], targets[i], piece->rows);
    piece->rows += count;
    free(targets);
    free(requests);
    return fetched;
}

bool result_file_read(struct result_file *self, const table *outline, size_t first, size_t count,
                      table *piece, failure *why)
{
    size_t *numbers = memory_new(piece->column_count, sizeof *numbers);
    for (size_t i = 0; i < piece->column_count; i++) {
        const column *wanted = table_find(outline, piece->columns[i]->name);
        while (self->columns[numbers[i]].outline != wanted)
            numbers[i]++;
    }
    table_reserve(piece, count);
    bool read = true;
    pthread_mutex_lock(&self->lock);
    while (read && piece->rows < count) {
        size_t left = count - piece->rows;
        read =
            fetch(self, numbers, first + piece->rows, left < PIECE_ROWS ? left : PIECE_ROWS, piece);
    }
    pthread_mutex_unlock(&self->lock);
    free(numbers);
    piece->rows = read ? count : 0;
    return read || result_file_fail(self, why);
}

bool result_reads_back(const result *self, failure *why)
{
    struct result_file *file = self->file;
    bool read = true;
    pthread_mutex_lock(&file->lock);
    for (size_t i = 0; read && i < file->column_count; i++) {
        cell_request request = {i, 0, CHECK_ALL};
        char done;
        read = !file->columns[i].outline ||
               (socket_send(file->reader.socket, &request, sizeof request) &&
                socket_receive(file->reader.socket, &done, 1));
    }
    pthread_mutex_unlock(&file->lock);
    return read || result_file_fail(file, why);
}

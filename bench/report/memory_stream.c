#include "report/memory_stream.h"

#include "util/memory.h"

FILE *memory_stream_open(memory_stream *self)
{
    self->file = open_memstream(&self->bytes, &self->length);
    if (!self->file)
        memory_exhausted();
    return self->file;
}

char *memory_stream_close(memory_stream *self)
{
    if (fclose(self->file) != 0)
        memory_exhausted();
    return self->bytes;
}

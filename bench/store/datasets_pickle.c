/* Protocol 0 gives each item a line, which opens with V for a text or I for an integer. An `a`
 * appends the item before it, and the lines of p only number them. Nothing is ever run. */
#include "store/datasets_pickle.h"

#include <stdlib.h>
#include <string.h>

static char *put_utf8(char *to, unsigned long code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

/* A text is in Latin-1, with \u and four digits, or \U and eight, for any other character. */
static const char *decode(const char *from, arena *memory)
{
    char *name = arena_new(memory, 2 * strlen(from) + 1, 1), *to = name;
    while (*from) {
        size_t digits = *from != '\\' ? 0 : from[1] == 'u' ? 4 : from[1] == 'U' ? 8 : 0;
        char hex[9] = "";
        if (digits && strnlen(from + 2, digits) == digits) {
            to = put_utf8(to, strtoul(memcpy(hex, from + 2, digits), NULL, 16));
            from += 2 + digits;
        } else {
            to = put_utf8(to, (unsigned char)*from++);
        }
    }
    return name;
}

size_t pickled_names(const char *pickle, arena *memory, const char ***names)
{
    char *rest = arena_printf(memory, "%s", pickle);
    *names = arena_new(memory, strlen(pickle) / 2 + 1, sizeof **names);
    size_t count = 0;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line += *line == 'a';
        if (*line == 'V' || *line == 'I')
            (*names)[count++] = decode(line + 1, memory);
        else if (*line && !strchr("(p.", *line))
            return 0; /* some other object, so the positions would be wrong */
    }
    return count;
}

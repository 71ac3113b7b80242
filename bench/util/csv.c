#include "util/csv.h"

#include "util/text.h"

#include <string.h>

void escape_csv(const char *string, FILE *out)
{
    double number;
    const char *first = string + strspn(string, " \n");
    bool formula = *first && strchr("=+-@\t\r", *first) && !parse_real(string, &number);
    bool quoted = formula || strpbrk(string, "\",\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *string; string++) {
        if (*string == '"')
            fputc('"', out);
        fputc(*string, out);
    }
    fputs(quoted ? "\"" : "", out);
}

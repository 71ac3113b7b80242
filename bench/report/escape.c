#include "report/escape.h"

#include "util/text.h"

#include <string.h>

enum {
    REPLACEMENT = 0xFFFD
};

uint32_t utf8_next(const char **at)
{
    const unsigned char *bytes = (const unsigned char *)(*at)++;
    if (*bytes < 0x80)
        return (*bytes >= ' ' && *bytes != 0x7F) || *bytes == '\n' || *bytes == '\t' ? *bytes
                                                                                     : REPLACEMENT;
    static const uint32_t least[] = {0, 0xA0, 0x800, 0x10000};
    int more = *bytes >= 0xF8 ? 0 : *bytes >= 0xF0 ? 3 : *bytes >= 0xE0 ? 2 : *bytes >= 0xC0;
    uint32_t character = *bytes & (0x3Fu >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return REPLACEMENT;
        character = character << 6 | (bytes[i] & 0x3Fu);
    }
    *at += more;
    bool valid = more && character >= least[more] && character <= 0x10FFFF &&
                 character >> 11 != 0xD800 >> 11 && (character & 0xFFFE) != 0xFFFE;
    return valid ? character : REPLACEMENT;
}

utf8_text utf8_spell(uint32_t character)
{
    utf8_text spelled = {0};
    int more = character >= 0x10000 ? 3 : character >= 0x800 ? 2 : character >= 0x80;
    for (int i = more; i > 0; i--, character >>= 6)
        spelled.bytes[i] = (char)(0x80 | (character & 0x3F));
    spelled.bytes[0] = (char)(more ? 0xFF80u >> more | character : character);
    return spelled;
}

size_t escape_plain(const char *string, FILE *out)
{
    size_t width = 0;
    for (; *string; width++) {
        uint32_t character = utf8_next(&string);
        if (out)
            fputs(utf8_spell(character < ' ' ? ' ' : character).bytes, out);
    }
    return width;
}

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

typedef struct {
    uint32_t character;
    const char *spelling;
} replacement;

/* Characters in `backslashed` get a backslash. `special` ends with {0}. `parting` goes between two
 * dashes or commas, which might be joined into one sign. */
static void escape(const char *string, const char *backslashed, const replacement *special,
                   const char *parting, FILE *out)
{
    while (*string) {
        uint32_t character = utf8_next(&string);
        const replacement *found = special;
        while (found->character && found->character != character)
            found++;
        if (character < 0x80 && strchr(backslashed, (int)character))
            fputc('\\', out);
        fputs(found->character ? found->spelling : utf8_spell(character).bytes, out);
        if ((character == '-' || character == ',') && *string == (char)character)
            fputs(parting, out);
    }
}

void escape_markdown(const char *string, FILE *out)
{
    static const replacement special[] = {{'\n', "<br>"}, {0}};
    escape(string, "\\`*_[]<>|&$~#!^", special, "", out);
}

void escape_html(const char *string, FILE *out)
{
    static const replacement special[] = {{'&', "&amp;"},  {'<', "&lt;"},   {'>', "&gt;"},
                                          {'"', "&quot;"}, {'\'', "&#39;"}, {0}};
    escape(string, "", special, "", out);
}

/* These need no package, and suit the OT1 and T1 encodings alike. Braces keep TeX from reading
 * [ or * as part of the \\ before them. */
void escape_latex(const char *string, FILE *out)
{
    static const replacement special[] = {{'\\', "\\textbackslash{}"},
                                          {'^', "\\textasciicircum{}"},
                                          {'~', "\\textasciitilde{}"},
                                          {'"', "\\texttt{\\char34}"},
                                          {'\'', "\\textquotesingle{}"},
                                          {'`', "\\textasciigrave{}"},
                                          {'<', "\\textless{}"},
                                          {'>', "\\textgreater{}"},
                                          {'|', "\\textbar{}"},
                                          {'[', "{[}"},
                                          {'*', "{*}"},

                                          {'\n', "\\\\{}"},
                                          {REPLACEMENT, "?"},
                                          {U'±', "$\\pm$"},
                                          {U'–', "--"},
                                          {U'−', "$-$"},
                                          {U'≤', "$\\le$"},
                                          {U'≥', "$\\ge$"},
                                          {U'≈', "$\\approx$"},
                                          {U'∞', "$\\infty$"},
                                          {U'α', "$\\alpha$"},
                                          {U'β', "$\\beta$"},
                                          {U'γ', "$\\gamma$"},
                                          {U'δ', "$\\delta$"},
                                          {U'ε', "$\\varepsilon$"},
                                          {U'θ', "$\\theta$"},
                                          {U'λ', "$\\lambda$"},
                                          {U'μ', "$\\mu$"},
                                          {U'π', "$\\pi$"},
                                          {U'ρ', "$\\rho$"},
                                          {U'σ', "$\\sigma$"},
                                          {U'τ', "$\\tau$"},
                                          {U'Δ', "$\\Delta$"},
                                          {U'Σ', "$\\Sigma$"},
                                          {0}};
    escape(string, "&%$#_{}", special, "{}", out);
}

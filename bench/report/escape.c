#include "report/escape.h"

#include <stdbool.h>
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

typedef struct {
    uint32_t character;
    const char *spelling;
} replacement;

/* Characters in `backslashed` get a backslash. `special` ends with {0}. */
static void escape_one(uint32_t character, const char *backslashed, const replacement *special,
                       FILE *out)
{
    while (special->character && special->character != character)
        special++;
    if (character < 0x80 && strchr(backslashed, (int)character))
        fputc('\\', out);
    fputs(special->character ? special->spelling : utf8_spell(character).bytes, out);
}

void escape_markdown(const char *string, FILE *out)
{
    static const replacement special[] = {{'\n', "<br>"}, {0}};
    while (*string)
        escape_one(utf8_next(&string), "\\`*_[]<>|&$~#!^", special, out);
}

void escape_html(const char *string, FILE *out)
{
    static const replacement special[] = {{'&', "&amp;"},  {'<', "&lt;"},   {'>', "&gt;"},
                                          {'"', "&quot;"}, {'\'', "&#39;"}, {0}};
    while (*string)
        escape_one(utf8_next(&string), "", special, out);
}

void html_element(FILE *out, const char *opening, const char *content, const char *closing)
{
    fputs(opening, out);
    escape_html(content, out);
    fputs(closing, out);
}

/* These need no package, and suit the OT1 and T1 encodings alike. Braces keep TeX from reading
 * [ or * as part of the \\ before them. */
static const replacement latex_text[] = {{'\\', "\\textbackslash{}"},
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
                                         {'\n', "\\newline{}"},
                                         {REPLACEMENT, "?"},
                                         {U'–', "--"},
                                         {U'\u2009', "\\,"},
                                         {U'\u202F', "\\,"},
                                         {0}};

/* Characters that pdfLaTeX knows only in mathematics, each followed by its spelling there. */
static const char latex_math[] =
    "α\\alpha β\\beta γ\\gamma δ\\delta ε\\varepsilon ϵ\\epsilon ζ\\zeta η\\eta θ\\theta "
    "ϑ\\vartheta ι\\iota κ\\kappa λ\\lambda μ\\mu ν\\nu ξ\\xi οo π\\pi ρ\\rho σ\\sigma ς\\varsigma "
    "τ\\tau υ\\upsilon φ\\varphi ϕ\\phi χ\\chi ψ\\psi ω\\omega Α\\mathrm{A} Β\\mathrm{B} Γ\\Gamma "
    "Δ\\Delta Ε\\mathrm{E} Ζ\\mathrm{Z} Η\\mathrm{H} Θ\\Theta Ι\\mathrm{I} Κ\\mathrm{K} Λ\\Lambda "
    "Μ\\mathrm{M} Ν\\mathrm{N} Ξ\\Xi Ο\\mathrm{O} Π\\Pi Ρ\\mathrm{P} Σ\\Sigma Τ\\mathrm{T} "
    "Υ\\Upsilon Φ\\Phi Χ\\mathrm{X} Ψ\\Psi Ω\\Omega ℓ\\ell ±\\pm ∓\\mp −- ×\\times ÷\\div ⋅\\cdot "
    "∗\\ast ∘\\circ ≤\\le ≥\\ge ≠\\ne ≈\\approx ≃\\simeq ≅\\cong ∼\\sim ≡\\equiv ≪\\ll ≫\\gg "
    "∝\\propto ∞\\infty √\\surd ∑\\sum ∏\\prod ∫\\int ∂\\partial ∇\\nabla ∆\\Delta ∈\\in ∉\\notin "
    "⊂\\subset ⊆\\subseteq ⊃\\supset ⊇\\supseteq ∪\\cup ∩\\cap ∅\\emptyset ∀\\forall ∃\\exists "
    "∧\\wedge ∨\\vee ⊕\\oplus ⊗\\otimes ⊥\\perp →\\to ←\\gets ↔\\leftrightarrow ⇒\\Rightarrow "
    "⇐\\Leftarrow ⇔\\Leftrightarrow ↦\\mapsto ⌊\\lfloor ⌋\\rfloor ⌈\\lceil ⌉\\rceil ⟨\\langle "
    "⟩\\rangle ‖\\| ∣\\mid ′' ″'' ⋯\\cdots ℝ\\mathbf{R} ℕ\\mathbf{N} ℤ\\mathbf{Z} "
    "⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁺^+ ⁻^- ⁼^= ⁽^( ⁾^) ⁿ^n ⁱ^i ᵏ^k ᵀ^T "
    "₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9 ₊_+ ₋_- ₌_= ₍_( ₎_) ₐ_a ₑ_e ᵢ_i ⱼ_j ₖ_k ₘ_m ₙ_n ₚ_p "
    "ₜ_t ₓ_x ";

/* The spelling, up to the next space; NULL if the character has none. */
static const char *find_math(uint32_t character)
{
    utf8_text own = utf8_spell(character);
    const char *found = character < 0x80 ? NULL : strstr(latex_math, own.bytes);
    return found ? found + strlen(own.bytes) : NULL;
}

/* A run of raised or lowered characters becomes one index. */
static void write_math(const char *spelling, const char **rest, FILE *out)
{
    char shift = *spelling;
    if (shift != '^' && shift != '_') {
        fprintf(out, "$%.*s$", (int)strcspn(spelling, " "), spelling);
        return;
    }
    fprintf(out, "$%c{", shift);
    for (const char *next = *rest; spelling && *spelling == shift;) {
        fputc(spelling[1], out);
        *rest = next;
        spelling = *next ? find_math(utf8_next(&next)) : NULL;
    }
    fputs("}$", out);
}

void escape_latex(const char *string, FILE *out)
{
    while (*string) {
        uint32_t character = utf8_next(&string);
        if (find_math(character))
            write_math(find_math(character), &string, out);
        else
            escape_one(character, "&%$#_{}", latex_text, out);
        /* Two dashes or commas would be joined into one sign. */
        if ((character == '-' || character == ',') && *string == (char)character)
            fputs("{}", out);
    }
}

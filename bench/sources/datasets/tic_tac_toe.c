/* Every board on which a game of tic-tac-toe can end when x moves first, and whether x has won.
 * These are the rows of the Tic-Tac-Toe Endgame data set (Aha, 1991). */
#include "sources/datasets/dataset.h"

enum {
    X,
    O,
    BLANK,
    MARKS,
    SQUARES = 9,
    BOARDS = 19683 /* MARKS^SQUARES */
};

static bool has_line(const uint32_t *board, uint32_t player)
{
    static const int lines[][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6},
                                   {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}};
    for (size_t i = 0; i < LENGTH(lines); i++)
        if (board[lines[i][0]] == player && board[lines[i][1]] == player &&
            board[lines[i][2]] == player)
            return true;
    return false;
}

/* The winner moved last and the loser has no line; or the board is full. */
static bool ends_a_game(const uint32_t *board)
{
    int marks[MARKS] = {0};
    for (size_t square = 0; square < SQUARES; square++)
        marks[board[square]]++;
    if (has_line(board, O))
        return marks[X] == marks[O] && !has_line(board, X);
    return marks[X] == marks[O] + 1 && (has_line(board, X) || marks[BLANK] == 0);
}

static void fill(frame *rows)
{
    for (uint32_t number = 0; number < BOARDS; number++) {
        uint32_t board[SQUARES], digits = number;
        for (size_t square = SQUARES; square-- > 0; digits /= MARKS)
            board[square] = digits % MARKS;
        if (!ends_a_game(board))
            continue;
        for (size_t square = 0; square < SQUARES; square++)
            rows->categories[square][rows->count] = board[square];
        rows->categories[SQUARES][rows->count++] = !has_line(board, X);
    }
}

static const char *const marks[] = {"x", "o", "b"}, *const classes[] = {"positive", "negative"};

static const builtin_column columns[] = {
    {"top_left", marks, MARKS},      {"top_middle", marks, MARKS},
    {"top_right", marks, MARKS},     {"middle_left", marks, MARKS},
    {"middle_middle", marks, MARKS}, {"middle_right", marks, MARKS},
    {"bottom_left", marks, MARKS},   {"bottom_middle", marks, MARKS},
    {"bottom_right", marks, MARKS},  {"class", classes, LENGTH(classes)},
};

const builtin_table tic_tac_toe_dataset = {
    {.name = "tic_tac_toe", .help = "the 958 final boards of tic-tac-toe, and whether x has won"},
    columns,
    LENGTH(columns),
    fill,
};

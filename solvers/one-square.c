/* The simplest solver that passes: look at one count at a time, and guess only when none helps. */

#include "minefield.h"

enum { SIDE = 8, MINE = -1, HIDDEN = 9 };

/* What is known of each square: its count, MINE or HIDDEN. */
static int known[SIDE][SIDE];

static int holds(int r, int c, int value) {
    return r >= 0 && r < SIDE && c >= 0 && c < SIDE && known[r][c] == value;
}

static int count_around(int row, int column, int value) {
    int count = 0;
    for (int r = row - 1; r <= row + 1; r++)
        for (int c = column - 1; c <= column + 1; c++)
            count += holds(r, c, value);
    return count;
}

/* Makes the moves that this square's count allows. Returns whether there were any. */
static int settle(int row, int column) {
    if (known[row][column] == MINE || known[row][column] == HIDDEN)
        return 0;
    int hidden = count_around(row, column, HIDDEN);
    int missing = known[row][column] - count_around(row, column, MINE);
    if (hidden == 0 || (missing != 0 && missing != hidden))
        return 0;

    for (int r = row - 1; r <= row + 1; r++) {
        for (int c = column - 1; c <= column + 1; c++) {
            if (!holds(r, c, HIDDEN))
                continue;
            if (missing == 0) {
                known[r][c] = open(r, c);
            } else {
                flag(r, c);
                known[r][c] = MINE;
            }
        }
    }
    return 1;
}

/* A move can make another possible anywhere, so sweep until a whole sweep finds none. */
static void make_sure_moves(void) {
    for (int moved = 1; moved;) {
        moved = 0;
        for (int r = 0; r < SIDE; r++)
            for (int c = 0; c < SIDE; c++)
                moved |= settle(r, c);
    }
}

/* The game ends inside the move that marks the last mine, so there is no need to count them. */
void solver(int total_mine_num) {
    (void)total_mine_num;
    for (int r = 0; r < SIDE; r++)
        for (int c = 0; c < SIDE; c++)
            known[r][c] = HIDDEN;

    for (int r = 0; r < SIDE; r++) {
        for (int c = 0; c < SIDE; c++) {
            if (known[r][c] == HIDDEN) {
                known[r][c] = guess(r, c);
                make_sure_moves();
            }
        }
    }
}

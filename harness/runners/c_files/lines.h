/* Follows minefield.h in a second build, never the graded one, to learn which line made each move. */

int msweep_move(int command, int r, int c, int line);

#define guess(r, c) msweep_move(-1, r, c, __LINE__)
#define open(r, c) msweep_move(0, r, c, __LINE__)
#define flag(r, c) ((void)msweep_move(1, r, c, __LINE__))

/* The moves of the game. The field is 8 by 8; r is the row and c the column, both from 0 at the top left. */

#ifndef MINEFIELD_H
#define MINEFIELD_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* You write this one. The game ends inside the move that marks the last mine, so it need not return. */
void solver(int total_mine_num);

/* For a square that you know is safe. Returns the number of mines around it. */
int open(int r, int c);

/* For a square that you know is a mine. */
void flag(int r, int c);

/* Only for when no single count settles any square. Returns the number of mines around the square,
   or -1 if it is a mine, which then counts as flagged. */
int guess(int r, int c);

/* Prints the field as you have seen it so far. */
void display_field_discovered_so_far(void);

#endif

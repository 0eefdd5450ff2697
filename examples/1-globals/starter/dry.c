/* Print the most days in a row on which no rain fell. The grader changes the numbers in Rain. */
#include <stdio.h>

#define DAYS 8

int Rain[DAYS] = {4, 0, 0, 0, 2, 0, 1, 7};

int main(void) {
    int longest = -1;

    /* Replace this with your program. */

    printf("Longest dry spell: %d\n", longest);
    return 0;
}

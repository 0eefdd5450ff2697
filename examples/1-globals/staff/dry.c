/* Prints the most days in a row on which no rain fell. */
#include <stdio.h>

#define DAYS 8

int Rain[DAYS] = {4, 0, 0, 0, 2, 0, 1, 7};

int main(void) {
    int longest = 0;
    int spell = 0;

    /* A wet day ends the spell. */
    for (int day = 0; day < DAYS; day++) {
        spell = Rain[day] == 0 ? spell + 1 : 0;
        if (spell > longest) {
            longest = spell;
        }
    }
    printf("Longest dry spell: %d\n", longest);
    return 0;
}

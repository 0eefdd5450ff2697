/* Run as ./crests FILE. Each line of FILE is "address: level".
   Print how many levels are above both their neighbours, as in "Crests: 2".
   If FILE cannot be opened, print "Cannot read FILE" and exit with 1. */
#include <stdio.h>

int main(int argc, char *argv[]) {
    int crests = 0;

    /* Replace this with your program. */

    printf("Crests: %d\n", crests);
    return 0;
}

/* Run as ./twin FILE. FILE has 24 lines of "address: number". Print the number that appears twice. */
#include <stdio.h>

int main(int argc, char *argv[]) {
    int twin = 0;

    /* Replace this with your program. */

    printf("Twin: %d\n", twin);
    return 0;
}

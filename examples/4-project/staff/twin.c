/* Prints the number that appears twice in a dump. */
#include <stdio.h>

#define LIMIT 1000

int main(int argc, char *argv[]) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (file == NULL) {
        return 1;
    }

    /* Every number is below LIMIT, so it can index its own count. */
    int seen[LIMIT] = {0};
    int address, number;
    while (fscanf(file, "%d: %d", &address, &number) == 2) {
        if (++seen[number] == 2) {
            printf("Twin: %d\n", number);
        }
    }
    fclose(file);
    return 0;
}

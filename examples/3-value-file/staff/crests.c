/* Counts the river levels that are above both their neighbours. */
#include <stdio.h>

int main(int argc, char *argv[]) {
    const char *name = argc > 1 ? argv[1] : "";
    FILE *file = fopen(name, "r");
    if (file == NULL) {
        printf("Cannot read %s\n", name);
        return 1;
    }

    /* Each new level settles whether the one before it was a crest. */
    int address, level, before = 0, middle = 0, seen = 0, crests = 0;
    while (fscanf(file, "%d: %d", &address, &level) == 2) {
        if (seen >= 2 && middle > before && middle > level) {
            crests++;
        }
        before = middle;
        middle = level;
        seen++;
    }
    fclose(file);
    printf("Crests: %d\n", crests);
    return 0;
}

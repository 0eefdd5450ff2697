/* Reads the commands "add N" and "take", and prints what each take gives. */
#include <stdio.h>
#include <string.h>

#include "queue.h"

int main(void) {
    Queue queue = {NULL, NULL};
    char command[8];
    int value;

    while (scanf("%7s", command) == 1) {
        if (strcmp(command, "add") == 0 && scanf("%d", &value) == 1) {
            queue_add(&queue, value);
        } else if (queue_take(&queue, &value)) {
            printf("%d\n", value);
        } else {
            printf("empty\n");
        }
    }
    queue_clear(&queue);
    return 0;
}

/* Write the three functions of queue.h. */
#include <stdlib.h>

#include "queue.h"

void queue_add(Queue *queue, int value) {
}

int queue_take(Queue *queue, int *value) {
    *value = -1;
    return 1;
}

void queue_clear(Queue *queue) {
}

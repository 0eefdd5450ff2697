/* A queue of numbers, as a linked list. */
#include <stdlib.h>

#include "queue.h"

/* Puts a node after the last one. */
void queue_add(Queue *queue, int value) {
    Node *node = malloc(sizeof *node);
    if (node == NULL) {
        abort();
    }
    *node = (Node){value, NULL};
    if (queue->first == NULL) {
        queue->first = node;
    } else {
        queue->last->next = node;
    }
    queue->last = node;
}

/* Unlinks and frees the first node. */
int queue_take(Queue *queue, int *value) {
    Node *node = queue->first;
    if (node == NULL) {
        return 0;
    }
    *value = node->value;
    queue->first = node->next;
    free(node);
    return 1;
}

/* Takes until nothing is left. */
void queue_clear(Queue *queue) {
    int value;
    while (queue_take(queue, &value)) {
    }
}

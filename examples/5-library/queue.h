/* A queue of numbers, as a linked list. An empty queue is {NULL, NULL}. */
#ifndef QUEUE_H
#define QUEUE_H

typedef struct Node {
    int value;
    struct Node *next;
} Node;

typedef struct {
    Node *first;
    Node *last;
} Queue;

void queue_add(Queue *queue, int value);

/* Moves the oldest number to *value and returns 1, or returns 0 if there is none. */
int queue_take(Queue *queue, int *value);

/* Frees every node. */
void queue_clear(Queue *queue);

#endif

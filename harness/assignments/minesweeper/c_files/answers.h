/* Answers a solver in the launcher, for as long as its moves are beyond doubt. This is built into spawner.c's library,
   never into a solver, and spawner.py says how it is called. It judges nothing: the referee gets all that it reads. */

#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { GUESS = -1, OPEN, FLAG, DISPLAY, HELLO };
enum { SIDE = 8 };

/* As in channel.py. */
struct message {
    char magic[4];
    int32_t code, row, column, line, text_size;
};

/* As in confined.py. */
struct script {
    uint64_t mines;
    char welcome[16];
    signed char replies[SIDE * SIDE][4];
};

static uint64_t with_neighbours(uint64_t squares) {
    uint64_t rows = squares | (squares << 1 & 0xFEFEFEFEFEFEFEFE) | (squares >> 1 & 0x7F7F7F7F7F7F7F7F);
    return rows | rows << SIDE | rows >> SIDE;
}

/* Whether the referee would allow it, by the rules of either kind. */
static int is_right(int command, uint64_t square, uint64_t mines, uint64_t hidden) {
    if (!(square & hidden))
        return 0;
    if (command == GUESS)
        return !(~(hidden | mines) & (with_neighbours(hidden & mines) ^ with_neighbours(hidden & ~mines)));
    return command == (square & mines ? FLAG : OPEN);
}

static int is_plain(const struct message *message) {
    int is_on_the_field = (uint32_t)message->row < SIDE && (uint32_t)message->column < SIDE;
    return !memcmp(message->magic, "\xf5swp", 4) && is_on_the_field && !message->line && !message->text_size;
}

static long long milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Returns 1 at the move that marks the last mine, which gets no reply, as from the referee. */
int answer(const char *packed, int input, int out, int err, int channel, int milliseconds, char *heard, int room,
           int counts[2]) {
    /* In this order, a poll that sees a message also sees all that was printed before it. */
    struct pollfd pipes[] = {{channel, POLLIN, 0}, {out, POLLIN, 0}, {err, POLLIN, 0}};
    long long end = milliseconds_now() + milliseconds, left;
    int *bytes_heard = &counts[0], *replies_sent = &counts[1];
    uint64_t hidden = UINT64_MAX;
    struct script script;

    memcpy(&script, packed, sizeof script);
    *bytes_heard = *replies_sent = 0;
    while ((left = end - milliseconds_now()) > 0 && poll(pipes, 3, left) == 1 && pipes[0].revents == POLLIN) {
        struct message message;
        ssize_t size = read(channel, heard + *bytes_heard, room - *bytes_heard);
        memcpy(&message, heard + *bytes_heard, sizeof message);
        *bytes_heard += size < 0 ? 0 : size;
        if (size != sizeof message || !is_plain(&message))
            return 0;
        if (!*replies_sent) {
            if (message.code != HELLO || write(input, script.welcome, sizeof script.welcome) < 0)
                return 0;
        } else {
            int square = SIDE * message.row + message.column;
            if (!is_right(message.code, (uint64_t)1 << square, script.mines, hidden))
                return 0;
            hidden ^= (uint64_t)1 << square;
            if (!(hidden & script.mines))
                return 1;
            if (write(input, &(int32_t){script.replies[square][message.code - GUESS]}, sizeof(int32_t)) < 0)
                return 0;
        }
        ++*replies_sent;
    }
    return 0;
}

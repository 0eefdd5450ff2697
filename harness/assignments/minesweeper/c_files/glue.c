/* Linked with a solver in place of minefield.o. It knows nothing of the field: each move goes to the referee in
   another process, in the records of channel.py.

   A solver's globals replace the C library's functions of the same name, so this file avoids everyday names such as
   read and write, and never calls open. */

/* Optimising this file would take as long as compiling the solver, and gain nothing. */
#pragma GCC optimize("O0")

#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>

/* Hidden, so that libraries still get the C library's open. */
#define FOR_THE_SOLVER __attribute__((visibility("hidden")))

enum { CHANNEL_OUT = 3, CHANNEL_IN = 4 };
enum { GUESS = -1, OPEN, FLAG, DISPLAY, HELLO, RETURNED, DYING };
enum { OUT_OF_MEMORY = 1, READ_STDIN = 2, STACK_OVERFLOW = 4 };
enum { STACK_BYTES = 8 << 20 };

void solver(int total_mine_num);

static void tell(int code, int first, int second, int line) {
    struct {
        char magic[4];
        int32_t code, first, second, line, text_size;
    } record = {{'\xf5', 's', 'w', 'p'}, code, first, second, line, 0};
    struct iovec whole = {&record, sizeof record};
    fflush(stdout);
    while (writev(CHANNEL_OUT, &whole, 1) < 0)
        if (errno != EINTR)
            raise(SIGKILL);
}

static void hear(void *reply, size_t size) {
    struct iovec whole = {reply, size};
    ssize_t got;
    while ((got = readv(CHANNEL_IN, &whole, 1)) != (ssize_t)size)
        if (got >= 0 || errno != EINTR)
            raise(SIGKILL);
}

#ifdef MSWEEP_LINES
/* Written by move_lines.py for a second build, never the graded one. The last entry has no address. */
extern const struct place {
    uintptr_t address, line;
} places[] __asm__("msweep_places");

static int line_before(void *return_address) {
    struct place nearest = {0, 0};
    for (const struct place *place = places; place->address; place++)
        if (place->address < (uintptr_t)return_address && place->address >= nearest.address)
            nearest = *place;
    return nearest.line;
}
#define CALLING_LINE line_before(__builtin_return_address(0))
#else
#define CALLING_LINE 0
#endif

static int move(int command, int r, int c, int line) {
    int32_t reply;
    tell(command, r, c, line);
    hear(&reply, sizeof reply);
    return reply;
}

FOR_THE_SOLVER int guess(int r, int c) { return move(GUESS, r, c, CALLING_LINE); }
FOR_THE_SOLVER int open(int r, int c) { return move(OPEN, r, c, CALLING_LINE); }
FOR_THE_SOLVER void flag(int r, int c) { move(FLAG, r, c, CALLING_LINE); }
FOR_THE_SOLVER void display_field_discovered_so_far(void) { move(DISPLAY, 0, 0, 0); }

/* rand() is glibc's or macOS's on any host, as in backend/rand.py. */

static int like_macos;
static uint32_t table[31];
static unsigned front;

static int draw(void) {
    if (like_macos)
        return table[0] = 16807ull * (table[0] ? table[0] : 123459876) % 2147483647;
    uint32_t sum = table[(front + 3) % 31] += table[front];
    front = (front + 1) % 31;
    return sum >> 1;
}

static void sow(unsigned seed) {
    table[0] = seed;
    if (like_macos)
        return;
    int64_t word = (int32_t)(table[0] = seed ? seed : 1);
    for (int i = 1; i < 31; i++)
        table[i] = word = (16807 * word % 2147483647 + 2147483647) % 2147483647;
    front = 0;
    for (int i = 0; i < 310; i++)
        draw();
}

__attribute__((weak)) int rand(void) { return draw(); }
__attribute__((weak)) void srand(unsigned seed) { sow(seed); }

static uintptr_t stack_top;

static int signs(void) { return (errno == ENOMEM ? OUT_OF_MEMORY : 0) | (feof(stdin) ? READ_STDIN : 0); }

static void at_exit(void) { tell(DYING, signs(), 0, 0); }

static void at_signal(int number, siginfo_t *info, void *context) {
    uintptr_t depth = stack_top - (uintptr_t)info->si_addr;
    int overflow = (number == SIGSEGV || number == SIGBUS) && depth > STACK_BYTES / 2 && depth < 1u << 31;
    (void)context;
    tell(DYING, signs() | (overflow ? STACK_OVERFLOW : 0), 0, 0);
    raise(number);
}

/* So that what was printed before a crash or a timeout is not lost with the buffer. */
static void catch_signals(void) {
    static char spare_stack[1 << 16];
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    stack_t stack = {.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
    action.sa_sigaction = at_signal;
    sigaltstack(&stack, NULL);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}

int main(int argc, char **argv) {
    static char buffer[1 << 12];
    struct {
        int32_t total_mines, like_macos;
        uint32_t seed;
        int32_t drawn;
    } welcome;

    (void)argv;
    stack_top = (uintptr_t)&welcome;
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    /* With an argument, the signals are left to the sanitizer. */
    if (argc == 1)
        catch_signals();
    atexit(at_exit);

    tell(HELLO, 0, 0, 0);
    hear(&welcome, sizeof welcome);
    like_macos = welcome.like_macos;
    sow(welcome.seed);
    while (welcome.drawn--)
        draw();

    errno = 0;
    solver(welcome.total_mines);
    tell(RETURNED, signs(), 0, 0);
    _Exit(0);
}

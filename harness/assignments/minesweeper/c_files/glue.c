/* Linked with a solver in place of minefield.o. It knows nothing of the field: each move goes to the referee in
   another process, in the records of channel.py.

   A solver's globals replace the C library's functions of the same name, so this file avoids everyday names such as
   read and write, and never calls open.

   A solver that reads outside its arrays meets this file's variables and old stack frames, so a change to either can
   change its grade. Whatever only explains a fault goes in glue_places.h. */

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
#include "glue_places.h"
#define tell tell_with_place
#endif

static int move(int command, int r, int c, int line) {
    int32_t reply;
#ifdef MSWEEP_LINES
    if (command == DISPLAY && seeks_loop)
        return 0;
#endif
    tell(command, r, c, line);
    hear(&reply, sizeof reply);
    return reply;
}

FOR_THE_SOLVER int guess(int r, int c) { return move(GUESS, r, c, 0); }
FOR_THE_SOLVER int open(int r, int c) { return move(OPEN, r, c, 0); }
FOR_THE_SOLVER void flag(int r, int c) { move(FLAG, r, c, 0); }
FOR_THE_SOLVER void display_field_discovered_so_far(void) { move(DISPLAY, 0, 0, 0); }

/* The same generators as in backend/rand.py. */
#include "glue_rand.h"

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
    /* With an argument, the signals are left to the sanitizer, or to the search for a loop. */
    if (argc == 1)
        catch_signals();
#ifdef MSWEEP_LINES
    else
        seek_loop();
#endif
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

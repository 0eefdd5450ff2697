/* The source of minefield.o, which `make` builds. You need not read, change or hand in this file.

   It has main and the moves. The field and the rules are in another process, msweep, which answers each move with its
   reply and the text to print. Your globals replace the C library's functions of the same name, so this file avoids
   everyday names such as read, write and close. */

#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef MSWEEP
#define MSWEEP "msweep"
#endif

/* Hidden, so that libraries still get the C library's open. */
#define FOR_THE_SOLVER __attribute__((visibility("hidden")))

/* An instruction, where there is one that can be passed, so that the debugger's top frame is the move itself. */
#if defined(__x86_64__) || defined(__i386__)
#define STOP_IN_THE_DEBUGGER() __asm__ volatile("int3")
#else
#define STOP_IN_THE_DEBUGGER() raise(SIGTRAP)
#endif

enum { GUESS = -1, OPEN, FLAG, DISPLAY, HELLO, RETURNED };
enum { GOES_ON = -1, REFEREE_FAILED = 3 };

struct answer {
    int32_t reply, exit_status, stops, stdout_size, stderr_size;
};

void solver(int total_mine_num);
extern char **environ;

static int channel;
static pid_t referee;

#include "glue_rand.h"

/* The program that `make` writes is called msweep too, so the folder of a kit is passed over in the PATH. Ctrl-C in a
   debugger must not end the referee, which ends when this program does. */
static char launch[] = "[ \"$1\" = --kit ] && trap '' INT\n"
                       "command -v \"$0\" >/dev/null && case $0 in */*) exec \"$0\" \"$@\";; esac; IFS=:\n"
                       "for folder in $PATH; do\n"
                       "  [ -x \"$folder/msweep\" ] && [ ! -e \"$folder/minefield.h\" ] && exec \"$folder/msweep\" \"$@\"\n"
                       "done\n"
                       "echo \"$0 was not found: install it, or run make MSWEEP=PATH\" >&2; exit 3";

/* A word in place of P, as in ./msweep grade, is a command of the real msweep. */
static void hand_over(int argc, char **argv) {
    char *command[argc + 4], **word = command;

    *word++ = "sh", *word++ = "-c", *word++ = launch, *word++ = MSWEEP;
    for (int i = 1; i <= argc; i++)
        *word++ = argv[i];
    execv("/bin/sh", command);
    perror("msweep: the command could not start");
    exit(REFEREE_FAILED);
}

static void start_referee(int argc, char **argv) {
    char *command[argc + 6], **word = command;
    int ends[2];
    posix_spawn_file_actions_t actions;

    *word++ = "sh", *word++ = "-c", *word++ = launch, *word++ = MSWEEP, *word++ = "--kit";
    for (int i = 0; i <= argc; i++)
        *word++ = argv[i];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || (errno = posix_spawn_file_actions_init(&actions)) ||
        (errno = posix_spawn_file_actions_addclose(&actions, ends[0])) ||
        (errno = posix_spawn_file_actions_adddup2(&actions, ends[1], 0)) ||
        (errno = posix_spawn(&referee, "/bin/sh", &actions, NULL, command, environ))) {
        perror("msweep: the referee could not start");
        exit(REFEREE_FAILED);
    }
    posix_spawn_file_actions_destroy(&actions);
    fclose(fdopen(ends[1], "r"));
    channel = ends[0];
}

/* The referee has said why, as after a wrong command line. */
static void end_as_the_referee_did(void) {
    int status;
    exit(waitpid(referee, &status, 0) == referee && WIFEXITED(status) ? WEXITSTATUS(status) : REFEREE_FAILED);
}

static void hear(void *data, size_t size) {
    while (size) {
        struct iovec rest = {data, size};
        ssize_t got = readv(channel, &rest, 1);
        if (got > 0)
            data = (char *)data + got, size -= got;
        else if (got == 0 || errno != EINTR)
            end_as_the_referee_did();
    }
}

static void pass_on(size_t size, FILE *stream) {
    char text[512];
    for (size_t part; (part = size < sizeof text ? size : sizeof text); size -= part) {
        hear(text, part);
        fwrite(text, 1, part, stream);
    }
}

static void do_nothing(int number) { (void)number; }

static struct answer ask(int code, int r, int c) {
    struct {
        char magic[4];
        int32_t code, r, c, line, text_size;
    } record = {{'\xf5', 's', 'w', 'p'}, code, r, c, 0, 0};
    struct iovec whole = {&record, sizeof record};
    struct msghdr message = {.msg_iov = &whole, .msg_iovlen = 1};
    struct answer answer;

    while (sendmsg(channel, &message, MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            end_as_the_referee_did();
    hear(&answer, sizeof answer);
    pass_on(answer.stdout_size, stdout);
    /* So that a crash loses none of the moves. */
    fflush(stdout);
    pass_on(answer.stderr_size, stderr);
    if (answer.stops) {
        /* Without a debugger the stop is then harmless. */
        struct sigaction action = {.sa_flags = 0};
        action.sa_handler = do_nothing;
        sigaction(SIGTRAP, &action, NULL);
    }
    return answer;
}

static int reply_or_exit(struct answer answer) {
    if (answer.exit_status == GOES_ON)
        return answer.reply;
    waitpid(referee, NULL, 0);
    exit(answer.exit_status);
}

#define ASK_AND_STOP_IF_WRONG(code, r, c) \
    struct answer answer = ask(code, r, c); \
    if (answer.stops) \
    STOP_IN_THE_DEBUGGER()

FOR_THE_SOLVER int guess(int r, int c) {
    ASK_AND_STOP_IF_WRONG(GUESS, r, c);
    return reply_or_exit(answer);
}

FOR_THE_SOLVER int open(int r, int c) {
    ASK_AND_STOP_IF_WRONG(OPEN, r, c);
    return reply_or_exit(answer);
}

FOR_THE_SOLVER void flag(int r, int c) {
    ASK_AND_STOP_IF_WRONG(FLAG, r, c);
    reply_or_exit(answer);
}

FOR_THE_SOLVER void display_field_discovered_so_far(void) { ask(DISPLAY, 0, 0); }

/* `msweep debug` sets these for a game that passed a limit. */
static void set_limits(void) {
#ifdef MICROSECONDS
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {MICROSECONDS / 1000000, MICROSECONDS % 1000000}}, NULL);
#endif
#ifdef MEMORY_BYTES
    setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_BYTES, MEMORY_BYTES});
#endif
}

/* `msweep debug` finds the solver's frames by their addresses, so this stays the last function. */
int main(int argc, char **argv) {
    struct {
        int32_t total_mines, like_macos;
        uint32_t seed;
        int32_t drawn;
    } welcome;

    if (argc > 1 && argv[1][0] >= 'a' && argv[1][0] <= 'z')
        hand_over(argc, argv);
    start_referee(argc, argv);
    reply_or_exit(ask(HELLO, 0, 0));
    hear(&welcome, sizeof welcome);
    like_macos = welcome.like_macos;
    sow(welcome.seed);
    while (welcome.drawn--)
        draw();

    set_limits();
    errno = 0;
    solver(welcome.total_mines);
    ASK_AND_STOP_IF_WRONG(RETURNED, 0, 0);
    return reply_or_exit(answer);
}

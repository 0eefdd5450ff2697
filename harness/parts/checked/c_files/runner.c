/* Linked with a program that is checked by cases. Before main it obeys the file msweep_request, which c.py writes,
   and it reports on descriptor 3, a letter and some numbers to a line. It is told nothing that is expected.
   The request may hold a random word, which is sent back only when the run has been seen to its end.

   A program's globals replace the C library's functions of the same name, so this file avoids everyday names. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>
#include <wchar.h>

#include "probes.h"

enum { CHANNEL_OUT = 3, MOST_ARGUMENTS = 128, MOST_FRAMES = 50, STACK_BYTES = 8 << 20 };
/* As in channel.py. */
enum { OUT_OF_MEMORY = 1, STACK_OVERFLOW = 4 };

extern struct msweep_global msweep_globals[];
extern void (*msweep_calls[])(void);

static char report[1 << 12];
static size_t reported;

static void send_report(void) {
    struct iovec whole = {report, reported};
    while (writev(CHANNEL_OUT, &whole, 1) < 0 && errno == EINTR)
        continue;
    reported = 0;
}

static void tell(const char *format, ...) {
    va_list values;
    va_start(values, format);
    reported += vsnprintf(report + reported, sizeof report - reported, format, values);
    va_end(values);
    if (report[reported - 1] == '\n' || reported > sizeof report / 2)
        send_report();
}

#define KINDS(X) X(BOOL, _Bool) X(CHAR, char) X(SCHAR, signed char) X(UCHAR, unsigned char) X(SHORT, short) \
    X(USHORT, unsigned short) X(INT, int) X(UINT, unsigned) X(LONG, long) X(ULONG, unsigned long) \
    X(LLONG, long long) X(ULLONG, unsigned long long) X(FLOAT, float) X(DOUBLE, double) X(LDOUBLE, long double)
#define SIZE(name, type) [MSWEEP_##name] = sizeof(type),
static const size_t sizes[MSWEEP_TEXT + 1] = {KINDS(SIZE)};

/* A whole number that does not fit wraps round, as it does in an initialiser. */
static void store(void *at, int kind, size_t index, long double value) {
#define STORE(name, type) case MSWEEP_##name: \
    ((type *)at)[index] = kind < MSWEEP_FLOAT && value < 0 ? (type)(long long)value \
        : kind < MSWEEP_FLOAT ? (type)(unsigned long long)value : (type)value; break;
    switch (kind) { KINDS(STORE) }
}

static void tell_numbers(const void *at, int kind, size_t count) {
#define TELL(name, type) case MSWEEP_##name: tell(" %.21Lg", (long double)((const type *)at)[index]); break;
    for (size_t index = 0; index < count; index++)
        switch (kind) { KINDS(TELL) }
    tell("\n");
}

static _Unwind_Reason_Code tell_frame(struct _Unwind_Context *context, void *left) {
    int is_exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    tell("f %lu\n", (unsigned long)address - !is_exact);
    return --*(int *)left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void tell_frames(void) {
    int left = MOST_FRAMES;
    _Unwind_Backtrace(tell_frame, &left);
}

static struct {
    size_t count;
    long double *numbers;
    void *array;
} arguments[MOST_ARGUMENTS];
/* A block that the function returns is its caller's, and so no leak. */
static void *volatile returned_pointer;

long double msweep_number(int place) { return arguments[place].numbers[0]; }

void *msweep_array(int place, int kind) {
    void *array = arguments[place].array = calloc(arguments[place].count, sizes[kind]);
    for (size_t index = 0; index < arguments[place].count; index++)
        store(array, kind, index, arguments[place].numbers[index]);
    return array;
}

void msweep_returned(void *at, int kind) {
    size_t count = sizes[kind] != 0;
    if (!count)
        returned_pointer = *(void **)at;
    if (kind == MSWEEP_TEXT && !(at = returned_pointer))
        return;
    while (kind == MSWEEP_TEXT && ((char *)at)[count])
        count++;
    tell("r %d", kind);
    tell_numbers(at, kind == MSWEEP_TEXT ? MSWEEP_CHAR : kind, count);
}

static uintptr_t stack_top, stack_at_exit;
static long secret_word;
static int has_ended, has_lost_output;
static FILE *first_stdout;
static ino_t first_inodes[CHANNEL_OUT + 1];

static ino_t inode_of(int descriptor) {
    struct stat facts;
    return fstat(descriptor, &facts) ? (ino_t)-1 : facts.st_ino;
}

/* Begins a line with the word, unless the program has put something of its own in place of the channel. */
static int vouch(char letter) {
    if (!secret_word || inode_of(CHANNEL_OUT) != first_inodes[CHANNEL_OUT])
        return 0;
    tell("\n%c %ld", letter, secret_word);
    return 1;
}

static _Unwind_Reason_Code tell_caller(struct _Unwind_Context *context, void *left) {
    tell(" %lu", (unsigned long)_Unwind_GetIP(context) - 1);
    return --*(int *)left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The first status that the run is to end with, whether stdout still leads to the grader, and who is ending it. */
static int tell_end(int status) {
    int left = MOST_FRAMES;
    if (!has_ended++ && vouch('e')) {
        tell(" %d %d", status & 0xFF, !has_lost_output && stdout == first_stdout && inode_of(1) == first_inodes[1]);
        _Unwind_Backtrace(tell_caller, &left);
        tell("\n");
    }
    return status;
}

#ifdef MSWEEP_SANITIZED
#include "runner_leaks.h"
#endif

static void check_memory(void) {
#ifdef MSWEEP_SANITIZED
    size_t kept = 0;
    if (is_free_of_leaks(&kept) && vouch('k'))
        tell(" %zu\n", kept);
#endif
}

#ifdef __linux__
/* The linker sends the program's calls here, which finds the one that prints a given byte.
   Once stdout has printed wide characters, these print nothing. */
static long sought_byte = -1, printed_bytes;
void __real__Exit(int status);

static void count_printed(FILE *stream, long bytes) {
    if (sought_byte >= 0 && stream == stdout && bytes > 0 && (printed_bytes += bytes) > sought_byte) {
        fflush(stdout);
        tell("p %ld\n", printed_bytes);
        tell_frames();
        __real__Exit(0);
    }
}

#define WRAP(type, name, parameters, values, stream, bytes) \
    type __real_##name parameters; \
    type __wrap_##name parameters { \
        type result = __real_##name values; \
        has_lost_output |= stream == stdout && fwide(stream, 0) > 0; \
        count_printed(stream, sought_byte < 0 ? 0 : bytes); \
        return result; \
    }
WRAP(int, vfprintf, (FILE *stream, const char *text, va_list values), (stream, text, values), stream, result)
WRAP(int, vprintf, (const char *text, va_list values), (text, values), stdout, result)
WRAP(int, puts, (const char *text), (text), stdout, __builtin_strlen(text) + 1)
WRAP(int, fputs, (const char *text, FILE *stream), (text, stream), stream, __builtin_strlen(text))
WRAP(int, putchar, (int byte), (byte), stdout, 1)
WRAP(int, putc, (int byte, FILE *stream), (byte, stream), stream, 1)
WRAP(int, fputc, (int byte, FILE *stream), (byte, stream), stream, 1)
WRAP(size_t, fwrite, (const void *at, size_t size, size_t count, FILE *stream), (at, size, count, stream), stream,
     size * result)

#define PRINT_TO(stream) { \
    va_list values; \
    va_start(values, text); \
    int result = __wrap_vfprintf(stream, text, values); \
    va_end(values); \
    return result; }
int __wrap_printf(const char *text, ...) PRINT_TO(stdout)
int __wrap_fprintf(FILE *stream, const char *text, ...) PRINT_TO(stream)

void __real_exit(int status);
void __wrap_exit(int status) {
    stack_at_exit = (uintptr_t)__builtin_frame_address(0);
    __real_exit(tell_end(status));
}

void __wrap__Exit(int status) {
    stack_at_exit = (uintptr_t)__builtin_frame_address(0);
    tell_end(status);
    check_memory();
    __real__Exit(status);
}
void __wrap__exit(int status) __attribute__((alias("__wrap__Exit")));

int __real_main(int count, char **words, char **variables);
int __wrap_main(int count, char **words, char **variables) { return tell_end(__real_main(count, words, variables)); }
#else
static long sought_byte;
#define __real_exit exit
#define __real__Exit _Exit
#endif

static void at_signal(int number, siginfo_t *info, void *context) {
    uintptr_t depth = stack_top - (uintptr_t)info->si_addr;
    int overflow = (number == SIGSEGV || number == SIGBUS) && depth > STACK_BYTES / 2 && depth < 1u << 31;
    (void)context;
    reported = 0;
    tell("\nd %d\n", (errno == ENOMEM ? OUT_OF_MEMORY : 0) | (overflow ? STACK_OVERFLOW : 0));
    fflush(stdout);
    if (number != SIGPROF)
        tell_frames();
    raise(number);
}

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

static struct wanted {
    long global, count;
    struct wanted *next;
} *wanted;

static void at_exit(void) {
    fflush(stdout);
    for (struct wanted *each = wanted; each; each = each->next) {
        tell("v %ld", each->global);
        tell_numbers(msweep_globals[each->global].msweep_at, msweep_globals[each->global].msweep_kind, each->count);
    }
#ifdef MSWEEP_SANITIZED
    /* The C library may end the program too, as errx does. What its callers hold has not been lost. */
    if (!has_ended)
        stack_at_exit = (uintptr_t)__builtin_frame_address(0);
#endif
    check_memory();
}

static void describe_globals(void) {
    for (struct msweep_global *each = msweep_globals; each->msweep_at; each++)
        tell("g %d %d %d %lu %lu\n", each->msweep_kind, each->msweep_is_const, each->msweep_is_array,
             each->msweep_count, each->msweep_row);
    __real__Exit(0);
}

/* Each order is a letter, an index, a count, and for `s` and `a` that many numbers. Returns the call to make, or -1. */
static long obey(FILE *request) {
    char order;
    long index, count, call = -1;
    long double number;
    while (fscanf(request, " %c %ld %ld", &order, &index, &count) == 3) {
        if (order == 'g')
            describe_globals();
        if (order == 'w')
            secret_word = index;
        if (order == 'p')
            sought_byte = index;
        if (order == 'c')
            call = index;
        if (order == 'v') {
            struct wanted *added = malloc(sizeof *added);
            *added = (struct wanted){index, count, wanted};
            wanted = added;
        }
        if (order == 's') {
            struct msweep_global *global = &msweep_globals[index];
            for (size_t place = 0; place < global->msweep_count; place++) {
                if (place >= (size_t)count || fscanf(request, "%Lf", &number) != 1)
                    number = 0;
                store(global->msweep_at, global->msweep_kind, place, number);
            }
        }
        if (order == 'a') {
            arguments[index].count = count;
            arguments[index].numbers = calloc(count, sizeof number);
            for (long place = 0; place < count; place++)
                fscanf(request, "%Lf", &arguments[index].numbers[place]);
        }
    }
    return call;
}

__attribute__((constructor(101))) static void begin(void) {
    long call = -1;
    FILE *request = fopen("msweep_request", "r");
    /* main's frame lies below the arguments and the environment, and may lie above this one. */
    extern char **environ;
    stack_top = (uintptr_t)environ;
    tell("h\n");
    if (request) {
        /* A buffer on the heap would hand the word to the program's first malloc. */
        static char buffer[1 << 12];
        setvbuf(request, buffer, _IOFBF, sizeof buffer);
        unlinkat(AT_FDCWD, "msweep_request", 0);
        call = obey(request);
        fclose(request);
        first_stdout = stdout;
        first_inodes[1] = inode_of(1);
        first_inodes[CHANNEL_OUT] = inode_of(CHANNEL_OUT);
    }
#ifdef MSWEEP_SANITIZED
    /* The sanitizer has read its options, and the plain run has no variables. */
    *environ = NULL;
    watch_blocks();
#else
    catch_signals();
#endif
    atexit(at_exit);
    errno = 0;
    if (call >= 0) {
        msweep_calls[call]();
        __real_exit(tell_end(0));
    }
}

#ifdef MSWEEP_NEEDS_NO_MAIN
__attribute__((weak)) int main(void) {
    tell("m\n");
    return 1;
}
#endif

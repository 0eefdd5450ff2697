/* The part of glue.c that says where the solver is. It is only in the builds that replay a game, never the graded one. */

#include <sys/time.h>
#include <unwind.h>

enum { MOST_CALLERS = 50, AT_LOOP_HEAD = 1, AT_LOOP_START = 2 };
enum { WATCH_MICROSECONDS = 40000, BLOCKS = 1 << 14 };

/* Written by source_lines.py. The last entry has no address. */
extern const struct place {
    uintptr_t address, line;
} places[] __asm__("msweep_places");

static int line_at(uintptr_t address) {
    struct place nearest = {0, 0};
    for (const struct place *place = places; place->address; place++)
        if (place->address <= address && place->address >= nearest.address)
            nearest = *place;
    return nearest.line;
}

struct lines {
    int count;
    uint32_t lines[1 + MOST_CALLERS];
};

static _Unwind_Reason_Code add_line(struct _Unwind_Context *frame, void *argument) {
    struct lines *found = argument;
    /* Only the frame that a signal interrupted stands at its instruction. The others stand after a call. */
    int is_interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &is_interrupted);
    int line = line_at(address - !is_interrupted);
    if (line)
        found->lines[found->count++] = line;
    return found->count > MOST_CALLERS ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static int seeks_loop;

/* A `line` of 0 stands for the one that is running. */
static void tell_with_place(int code, int first, int second, int line) {
    struct lines found = {0, {0}};
    _Unwind_Backtrace(add_line, &found);
    size_t size = found.count > 1 ? (found.count - 1) * sizeof *found.lines : 0;
    int32_t numbers[] = {code, first, second, line ? line : (int32_t)found.lines[0], 1 + size};
    struct iovec pieces[] = {{"\xf5swp", 4}, {numbers, sizeof numbers}, {"\xff", 1}, {found.lines + 1, size}};
    /* A timer that interrupts printf may find the lock of stdout half taken, and a flush would then wait for ever. */
    if (!seeks_loop)
        fflush(stdout);
    while (writev(CHANNEL_OUT, pieces, 4) < 0)
        if (errno != EINTR)
            raise(SIGKILL);
}

/* Finding the loop that holds the solver. When its time is up it is watched for a while longer, and the loop is the one
   that still runs in the outermost function that runs at all. */

static volatile sig_atomic_t stage;
enum { PLAYING, WATCHING, REPORTING };
static uintptr_t outermost_frame;
static struct block {
    uintptr_t address, frame;
} blocks[BLOCKS];

static void time_out(void) {
    signal(SIGPROF, SIG_DFL);
    raise(SIGPROF);
}

static void report_loop(void) {
    uintptr_t first_address = UINTPTR_MAX;
    int first_line = 0, line;
    for (struct block *block = blocks; block < blocks + BLOCKS; block++)
        if (block->frame == outermost_frame && (line = line_at(block->address))) {
            first_line = first_line && first_line < line ? first_line : line;
            first_address = first_address < block->address ? first_address : block->address;
        }
    /* gcc puts a loop's test below its body, so a line that runs there and stands above the body is the loop's head. */
    tell_with_place(DYING, 0, line_at(first_address) > first_line ? AT_LOOP_HEAD : AT_LOOP_START, first_line);
    time_out();
}

/* Under -fsanitize-coverage=trace-pc, the solver calls this at the start of each run of instructions without a jump. */
void __sanitizer_cov_trace_pc(void) {
    if (stage == PLAYING)
        return;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(1), address = (uintptr_t)__builtin_return_address(0) - 1;
    if (frame < outermost_frame)
        return;
    outermost_frame = frame;
    blocks[address / 4 % BLOCKS] = (struct block){address, frame};
    if (stage == REPORTING) {
        signal(SIGPROF, SIG_IGN);
        report_loop();
    }
}

static void at_the_timer(int number, siginfo_t *info, void *context) {
    struct itimerval timer = {{0, 0}, {0, WATCH_MICROSECONDS}};
    (void)number, (void)context;
    if (stage == PLAYING)
        tell_with_place(DYING, 0, 0, 0);
    /* The grader sends the signal to a solver that is asleep. */
    if (info->si_code == SI_USER || stage++ == REPORTING)
        time_out();
    setitimer(ITIMER_PROF, &timer, NULL);
}

/* What a loop prints is dropped, so that only the timer stops it. */
static void seek_loop(void) {
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_NODEFER};
    action.sa_sigaction = at_the_timer;
    seeks_loop = freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr);
    sigaction(SIGPROF, &action, NULL);
}

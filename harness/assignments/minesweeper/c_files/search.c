/* Plays each change in a copy from variants.py, all in one process. It knows the fields, so they must be public ones.
   It only picks out the changes worth judging: their moves go to the referee.

   The file "orders" holds struct orders. Each line on the channel is a change's number, and then for each game the
   field's number, a colon, and the moves in hexadecimal. Change 0 is the solver as it is.

   The program's data is put back before each game, so what must last is thread-local. */

#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <ucontext.h>

#define FOR_THE_SOLVER __attribute__((visibility("hidden")))
#define REPLACEABLE __attribute__((weak, visibility("hidden")))

enum { CHANNEL_OUT = 3, FIELDS = 64, MOST_OF_A_KIND = 12, MOST_MISSES = 2, MOST_MOVES = 1000 };
enum { GUESS, OPEN, FLAG };
enum { LOST = 1, WON };
/* Of loops and calls, between two moves. */
enum { FEWEST_TURNS = 12000, MOST_TURNS = 400000 };
enum { BYTES_A_TURN = 128, TURNS_A_CRASH = 2000 };
enum { HEAP_BYTES = 4 << 20, STACK_BYTES = 1 << 20, STACK_FILLED = 16 << 10, STACK_SPARE = 4 << 10, FENCE = 64 << 10 };

extern char __data_start[], _end[];
void solver(int total_mine_num);
void msweep_prepare(void);

__thread unsigned msweep_chosen;
__thread long msweep_turns;
static __thread struct orders {
    int64_t changes, turns, allows_repeats;
    uint64_t fields[FIELDS];
} orders;
static __thread sigjmp_buf game_over;
static __thread uint64_t mines, hidden;
static __thread long allowance, longest_wait, moves, heap_used;
static __thread volatile int is_playing;
static __thread ucontext_t start;
static __thread char *first_data, *heap, *stack, *told, line[2 * MOST_OF_A_KIND * (2 * MOST_MOVES + 8) + 16];

void msweep_stop(void) { siglongjmp(game_over, LOST); }

static uint64_t with_neighbours(uint64_t squares) {
    uint64_t rows = squares | (squares << 1 & 0xFEFEFEFEFEFEFEFE) | (squares >> 1 & 0x7F7F7F7F7F7F7F7F);
    return rows | rows << 8 | rows >> 8;
}

static int move(int command, unsigned r, unsigned c) {
    if (r > 7 || c > 7 || ++moves > MOST_MOVES)
        msweep_stop();
    unsigned code = command << 6 | r << 3 | c;
    *told++ = "0123456789abcdef"[code >> 4];
    *told++ = "0123456789abcdef"[code & 15];
    uint64_t bit = 1ull << (code & 63), counts = ~(hidden | mines);
    int can_infer = !!(counts & (with_neighbours(hidden & mines) ^ with_neighbours(hidden & ~mines)));
    if (command == GUESS ? can_infer : (command == FLAG) != !!(mines & bit))
        msweep_stop();
    if (!(hidden & bit) && (!orders.allows_repeats || mines & bit))
        msweep_stop();
    if (!((hidden &= ~bit) & mines))
        siglongjmp(game_over, WON);
    long wait = allowance - msweep_turns;
    longest_wait = wait > longest_wait ? wait : longest_wait;
    orders.turns -= wait;
    msweep_turns = allowance;
    return mines & bit ? -1 : __builtin_popcountll(with_neighbours(bit) & mines);
}

FOR_THE_SOLVER int guess(int r, int c) { return move(GUESS, r, c); }
FOR_THE_SOLVER int open(int r, int c) { return move(OPEN, r, c); }
FOR_THE_SOLVER void flag(int r, int c) { move(FLAG, r, c); }
FOR_THE_SOLVER void display_field_discovered_so_far(void) {}

/* What would outlast a game, end the search, or make two searches differ. */
#define srand seeded_by_the_solver
#include "glue_rand.h"
#undef srand
REPLACEABLE void srand(unsigned seed) {}
REPLACEABLE void exit(int status) { siglongjmp(game_over, LOST); }
REPLACEABLE int usleep(unsigned time) { return 0; }
REPLACEABLE unsigned sleep(unsigned time) { return 0; }
REPLACEABLE void free(void *block) {}

static void *allocated(size_t size) {
    if (size > HEAP_BYTES / 2 || heap_used + size > HEAP_BYTES / 2)
        return NULL;
    char *block = heap + heap_used;
    heap_used += size + 31 & ~15;
    orders.turns -= size / BYTES_A_TURN;
    return memset(block, 0, size);
}

REPLACEABLE void *malloc(size_t size) { return allocated(size); }
REPLACEABLE void *calloc(size_t count, size_t size) { return allocated(count * size); }
REPLACEABLE void *realloc(void *old, size_t size) {
    void *block = allocated(size);
    return block && old ? memmove(block, old, size) : block;
}

static void at_signal(int number) {
    if (!is_playing)
        _Exit(1);
    orders.turns -= TURNS_A_CRASH;
    msweep_stop();
}

static void start_solver(void) {
    msweep_prepare();
    solver(__builtin_popcountll(mines));
    msweep_stop();
}

/* The solver has a stack of its own, since it may write far past a local array. A local starts as garbage. */
static int wins(int field) {
    told += sprintf(told, " %d:", field);
    mines = orders.fields[field], hidden = ~0ull, moves = heap_used = 0, msweep_turns = allowance;
    int outcome = sigsetjmp(game_over, 0);
    if (!outcome) {
        memset(stack + STACK_BYTES - STACK_FILLED, 0xFE, STACK_FILLED + STACK_SPARE);
        start.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
        makecontext(&start, start_solver, 0);
        is_playing = 1;
        setcontext(&start);
    }
    is_playing = 0;
    memcpy(__data_start, first_data, _end - __data_start);
    orders.turns -= allowance - msweep_turns + (_end - __data_start) / BYTES_A_TURN;
    return outcome == WON;
}

static void tell(void) {
    *told++ = '\n';
    struct iovec whole = {line, told - line};
    writev(CHANNEL_OUT, &whole, 1);
}

/* Between two fences that stop an overrun. */
static void *mapped(size_t size) {
    char *start = mmap(NULL, size + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + FENCE, size, PROT_READ | PROT_WRITE))
        _Exit(1);
    return start + FENCE;
}

static void prepare(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    FILE *file = fopen("orders", "rb");
    if (!file || !fread(&orders, sizeof orders, 1, file))
        _Exit(1);
    fclose(stdout);
    fclose(stderr);
    stack_t for_signals = {.ss_sp = mapped(FENCE), .ss_size = FENCE};
    struct sigaction action = {.sa_handler = at_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigaltstack(&for_signals, NULL);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
    sow(1);
    heap = mapped(HEAP_BYTES);
    stack = mapped(STACK_BYTES + STACK_SPARE);
    getcontext(&start);
    first_data = memcpy(mapped(_end - __data_start), __data_start, _end - __data_start);
}

int main(void) {
    int failed[FIELDS], passed[FIELDS], failures = 0, passes = 0;
    prepare();
    allowance = MOST_TURNS;
    for (int field = 0; field < FIELDS && failures < MOST_OF_A_KIND && orders.turns > 0; field++) {
        told = line;
        if (wins(field))
            passed[passes++] = field;
        else
            failed[failures++] = field;
        allowance = FEWEST_TURNS + 3 * longest_wait < MOST_TURNS ? FEWEST_TURNS + 3 * longest_wait : MOST_TURNS;
    }
    int games = failures + (passes < MOST_OF_A_KIND ? passes : MOST_OF_A_KIND);
    for (; failures && msweep_chosen <= orders.changes && orders.turns > 0; msweep_chosen++) {
        int game = 0, misses = 0;
        told = line + sprintf(line, "%u", msweep_chosen);
        for (; game < games && (!msweep_chosen || misses <= (game > 1 ? MOST_MISSES : 0)); game++)
            misses += !wins(game < failures ? failed[game] : passed[game - failures]);
        if (!msweep_chosen || (game == games && misses <= MOST_MISSES))
            tell();
    }
    _Exit(0);
}

/* Finds a block that the program allocated, and can no longer reach when it ends. LeakSanitizer does the same, but
   needs a thread and ptrace, which the sandbox refuses. */

#ifdef __linux__
#include <sys/mman.h>

int __sanitizer_install_malloc_and_free_hooks(void (*)(const void *, size_t), void (*)(const void *));
int __sanitizer_get_ownership(const void *);
size_t __sanitizer_get_allocated_size(const void *);
size_t __asan_get_alloc_stack(void *, void **, size_t, int *);
const char *__asan_locate_address(void *, char *, size_t, void **, size_t *);
extern char __executable_start[], __etext[], __data_start[], _end[];

enum { SLOT_BITS = 25, SLOTS = 1 << SLOT_BITS, MOST_BLOCKS = SLOTS / 2, REACHED = 1 };

/* Every address that has been a block, in order and in a hash table. They lie outside the memory that is searched. */
static struct {
    uintptr_t lowest, highest;
    size_t count, waiting;
    uintptr_t blocks[MOST_BLOCKS], to_search[MOST_BLOCKS], slots[SLOTS];
} *heap;

static uintptr_t *slot_of(uintptr_t block) {
    size_t slot = ((block >> 4) + (block >> 25) * 40503) % SLOTS;
    while (heap->slots[slot] && (heap->slots[slot] & ~(uintptr_t)REACHED) != block)
        slot = (slot + 1031) % SLOTS;
    return &heap->slots[slot];
}

static void at_malloc(const void *at, size_t size) {
    uintptr_t block = (uintptr_t)at, *slot = slot_of(block);
    if (!*slot && heap->count < MOST_BLOCKS)
        *slot = heap->blocks[heap->count++] = block;
    if (!heap->lowest || block < heap->lowest)
        heap->lowest = block;
    if (block + size > heap->highest)
        heap->highest = block + size;
}

static void at_free(const void *at) { (void)at; }

static void watch_blocks(void) {
    heap = mmap(NULL, sizeof *heap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    __sanitizer_install_malloc_and_free_hooks(at_malloc, at_free);
}

static void search(uintptr_t start, uintptr_t end) {
    for (uintptr_t *word = (uintptr_t *)start; (uintptr_t)(word + 1) <= end; word++) {
        void *block = (void *)*word;
        size_t size;
        if (*word < heap->lowest || *word > heap->highest)
            continue;
        if (!*slot_of(*word))
            __asan_locate_address(block, NULL, 0, &block, &size);
        uintptr_t *slot = slot_of((uintptr_t)block);
        if (*slot && !(*slot & REACHED) && __sanitizer_get_ownership(block)) {
            *slot |= REACHED;
            heap->to_search[heap->waiting++] = (uintptr_t)block;
        }
    }
}

/* Tells of the first leak, or that there are too many blocks to search. Counts the blocks that are still held. */
static int is_free_of_leaks(size_t *kept) {
    if (heap->count == MOST_BLOCKS) {
        tell("\nn\n");
        return 0;
    }
    search((uintptr_t)__data_start, (uintptr_t)_end);
    /* What main still holds when it calls exit has not been lost. */
    if (stack_at_exit)
        search(stack_at_exit, stack_top);
    while (heap->waiting) {
        uintptr_t block = heap->to_search[--heap->waiting];
        search(block, block + __sanitizer_get_allocated_size((void *)block));
    }
    for (size_t index = 0; index < heap->count; index++) {
        void *block = (void *)heap->blocks[index], *frames[MOST_FRAMES];
        int thread;
        if (!__sanitizer_get_ownership(block))
            continue;
        size_t depth = __asan_get_alloc_stack(block, frames, MOST_FRAMES, &thread);
        /* The C library keeps its own blocks, such as buffers, where we do not search. */
        if (depth < 2 || (char *)frames[1] < __executable_start || (char *)frames[1] > __etext)
            continue;
        if (*slot_of((uintptr_t)block) & REACHED) {
            ++*kept;
            continue;
        }
        tell("\nl %zu\n", __sanitizer_get_allocated_size(block));
        for (size_t frame = 1; frame < depth; frame++)
            tell("f %lu\n", (unsigned long)frames[frame] - 1);
        return 0;
    }
    return 1;
}
#else
static void watch_blocks(void) {}
static int is_free_of_leaks(size_t *kept) { return !*kept; }
#endif

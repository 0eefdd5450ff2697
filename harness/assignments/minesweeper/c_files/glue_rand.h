/* rand() is glibc's or macOS's on any host. */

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

/* Usage: bugs.elf SCENARIO buggy|fixed, on two rows of two cores.
 * The comment "BUG" and the scenario's name mark the line that a report must point at. */
#include <e_lib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noipa))

enum {
    WORDS = 256,
    DESCEND_FRAME_SIZE = 8,
    ONE_ROW = 0x10000,
    WORD_STRIDES = 0x40004,
    COPY_WORDS = E_DMA_ENABLE | E_DMA_MASTER | E_DMA_WORD,
};

static bool is_buggy;
static e_dma_desc_t descriptor;
volatile int buffer[WORDS];
volatile int sink;
volatile int far_word SECTION("shared_dram");
volatile int far_buffer[WORDS] SECTION("shared_dram");

static bool am_i(unsigned row, unsigned col)
{
    return e_group_config.core_row == row && e_group_config.core_col == col;
}

static volatile int *on_core(unsigned row, unsigned col, volatile int *address)
{
    return e_get_global_address(row, col, (const void *)address);
}

static void describe(unsigned config, volatile int *to, volatile int *from)
{
    descriptor = (e_dma_desc_t){COPY_WORDS | config, WORD_STRIDES, ONE_ROW | WORDS,
                                WORD_STRIDES,        (void *)from, (void *)to};
}

#define START_DMA()                                                                                \
    __asm__ volatile("movts dma0config, %0" ::"r"((uintptr_t)&descriptor << 16 | 8) : "memory")

NOINLINE static void unaligned(void)
{
    volatile int *word = (volatile int *)((uintptr_t)buffer + (is_buggy ? 2 : 4));
    for (int i = 0; i < 100; i++)
        *word = i; /* BUG unaligned */
}

NOINLINE static void dma_restart(void)
{
    describe(0, on_core(0, 1, buffer), buffer);
    START_DMA();
    if (!is_buggy)
        e_dma_wait(E_DMA_0);
    START_DMA(); /* BUG dma-restart */
}

NOINLINE static void dma_empty(void)
{
    describe(0, on_core(0, 1, buffer), buffer);
    if (is_buggy)
        descriptor.count = WORDS;
    START_DMA(); /* BUG dma-empty */
    e_dma_wait(E_DMA_0);
}

#define HARDWARE_LOOP(first_instruction)                                                           \
    __asm__ volatile(first_instruction "\n"                                                        \
                                       "mov r16, %%low(1f)\n movts ls, r16\n"                      \
                                       "mov r16, %%low(2f)\n movts le, r16\n"                      \
                                       "mov r16, 10\n movts lc, r16\n"                             \
                                       ".balignw 8, 0x01a2\n"                                      \
                                       "1: .rept 7\n add r16, r16, 1\n .endr\n"                    \
                                       "2: add r16, r16, 1\n gie" ::                               \
                                           : "r16", "cc")

NOINLINE static void hardware_loop(void)
{
    if (is_buggy)
        HARDWARE_LOOP("gie"); /* BUG hardware-loop */
    else
        HARDWARE_LOOP("gid");
}

NOINLINE static void testset(void)
{
    volatile int *lock = is_buggy ? &sink : on_core(0, 0, &sink);
    int old = 1;
    __asm__ volatile("testset %0, [%1, %2]" : "+r"(old) : "r"(lock), "r"(0)); /* BUG testset */
}

#define MULTICAST(address)                                                                         \
    __asm__ volatile("movfs r16, config\n mov r17, 0x3000\n orr r17, r17, r16\n"                   \
                     "movts config, r17\n str r17, [%0]\n movts config, r16" ::"r"(address)        \
                     : "r16", "r17", "cc", "memory")

NOINLINE static void multicast(void)
{
    if (am_i(is_buggy ? 1 : 0, 0))
        MULTICAST(0x12300000 | (uintptr_t)&sink); /* BUG multicast */
}

/* Each of these has the stack reach the top of .bss in a way of its own. */
extern char end[];

static int stack_left(void)
{
    return (char *)__builtin_frame_address(0) - end;
}

NOINLINE static void descend(int depth)
{ /* BUG stack-recursion and BUG stack-past-data */
    if (depth > 0)
        descend(depth - 1);
    __asm__ volatile("");
}

NOINLINE static void stack_recursion(void)
{
    descend(stack_left() / DESCEND_FRAME_SIZE + (is_buggy ? 2 : -8));
}

/* As a program does that takes its heap from the end of .bss. */
NOINLINE static void stack_past_data(void)
{
    for (volatile char *byte = end; byte < end + 2000; byte++)
        *byte = 1;
    stack_recursion();
}

NOINLINE static void use_large_frame(void)
{ /* BUG stack-frame */
    volatile char bytes[30000];
    bytes[sizeof bytes - 1] = 0;
}

NOINLINE static void stack_frame(void)
{
    if (is_buggy)
        use_large_frame();
}

NOINLINE static void use_array(int size)
{
    volatile char bytes[size]; /* BUG stack-array */
    bytes[size - 1] = 0;
    sink = bytes[size - 1];
}

NOINLINE static void stack_array(void)
{
    use_array(stack_left() + (is_buggy ? 64 : -128));
}

/* Passes 4, if the function takes an argument. */
NOINLINE static void call_on_stack(volatile int *top, const void *function)
{
    __asm__ volatile("mov r4, sp\n mov sp, %0\n mov r0, 4\n jalr %1\n mov sp, r4" ::"r"(top),
                     "r"(function)
                     : "r0", "r1", "r2", "r3", "r4", "lr", "cc", "memory");
}

/* A task's stack among the variables is no overflow. */
NOINLINE static void stack_switch(void)
{
    call_on_stack(&buffer[WORDS - 2], descend);
}

NOINLINE static void dma_source(void)
{
    describe(0, on_core(0, 1, buffer), buffer);
    e_dma_start(&descriptor, E_DMA_0);
    sink = buffer[WORDS - 1]; /* reading the source is fine */
    if (!is_buggy)
        e_dma_wait(E_DMA_0);
    buffer[0] = 1; /* BUG dma-source */
    e_dma_wait(E_DMA_0);
}

NOINLINE static void dma_destination(void)
{
    describe(E_DMA_MSGMODE, buffer, far_buffer);
    e_dma_start(&descriptor, E_DMA_0);
    if (!is_buggy)
        e_dma_wait(E_DMA_0);
    sink = buffer[WORDS / 2]; /* BUG dma-destination */
    e_dma_wait(E_DMA_0);
}

/* Without message mode, the channel is idle before the last word has come. */
NOINLINE static void dma_in_flight(void)
{
    describe(is_buggy ? 0 : E_DMA_MSGMODE, buffer, far_buffer);
    e_dma_start(&descriptor, E_DMA_0);
    e_dma_wait(E_DMA_0);
    sink = buffer[WORDS - 1]; /* BUG dma-in-flight */
}

/* Fills the left half of 16 rows; the right half is free to use. */
NOINLINE static void dma_tile(void)
{
    describe(E_DMA_MSGMODE, buffer, far_buffer);
    descriptor.count = 16 * ONE_ROW | 8;
    descriptor.outer_stride = 36 << 16 | 4;
    e_dma_start(&descriptor, E_DMA_0);
    buffer[14 * 16 + (is_buggy ? 7 : 8)] = 1; /* BUG dma-tile */
    e_dma_wait(E_DMA_0);
}

/* One channel refills the buffer that the other is still sending. */
NOINLINE static void dma_refill(void)
{
    describe(0, far_buffer, buffer);
    e_dma_start(&descriptor, E_DMA_1);
    if (!is_buggy)
        e_dma_wait(E_DMA_1);
    describe(E_DMA_MSGMODE, &buffer[WORDS - 1], on_core(0, 1, buffer));
    descriptor.count = ONE_ROW | 1;
    START_DMA(); /* BUG dma-refill */
    e_dma_wait(E_DMA_0);
}

/* The receiver may poll for a word, and then use what came before it. */
NOINLINE static void dma_receiver(void)
{
    if (am_i(0, 0)) {
        for (int i = 0; i < WORDS; i++)
            buffer[i] = 1;
        describe(0, on_core(0, 1, buffer), buffer);
        e_dma_start(&descriptor, E_DMA_0);
        e_dma_wait(E_DMA_0);
    } else if (am_i(0, 1)) {
        volatile int *awaited = &buffer[is_buggy ? 0 : WORDS / 2];
        for (int patience = 100000; patience > 0 && *awaited == 0; patience--) {
        }
        sink = buffer[WORDS / 2]; /* BUG dma-receiver */
    }
}

static inline void write_and_read(volatile int *word)
{
    if (is_buggy) {
        *word = 1;
        sink = *word; /* BUG stale-read and BUG stale-dram-read and BUG stale-stack-read */
    } else {
        *word = 1;
        while (*word == 0) {
        }
    }
}

/* The store queues behind a transfer, and the load has a network of its own. */
static void start_traffic(volatile int *destination)
{
    describe(0, destination, buffer);
    e_dma_start(&descriptor, E_DMA_0);
    e_wait(E_CTIMER_0, 200);
}

NOINLINE static void stale_read(void)
{
    volatile int *word = on_core(0, 1, &sink);
    start_traffic(on_core(0, 1, buffer));
    write_and_read(word);
}

NOINLINE static void stale_dram_read(void)
{
    start_traffic(far_buffer);
    write_and_read(&far_word);
}

NOINLINE static void read_back_from_stack(void)
{
    volatile int word;
    write_and_read(&word);
}

NOINLINE static void stale_stack_read(void)
{
    start_traffic(far_buffer);
    if (is_buggy)
        call_on_stack((volatile int *)0x8f800000, read_back_from_stack);
    else
        read_back_from_stack();
}

/* With no traffic, only a seed's delays hold the store back. */
NOINLINE static void quiet_read(void)
{
    write_and_read(on_core(0, 1, &sink));
}

NOINLINE static void quiet_dram_read(void)
{
    write_and_read(&far_word);
}

/* With a run of stores before it, the last one is still on its way. */
NOINLINE static void heap_read(void)
{
    enum {
        COUNT = 16
    };
    volatile int *words = malloc(COUNT * sizeof *words);
    for (int i = 0; i < COUNT; i++)
        words[i] = i + 1;
    sink = words[COUNT - 1];
    if (sink != COUNT)
        exit(1);
}

NOINLINE static void unmodelled(void)
{
    for (int round = 0; round < 2; round++) {
        describe(0, far_buffer, buffer);
        unsigned start = (unsigned)&descriptor << 16 | E_DMA_STARTUP | (is_buggy ? 0x410 : 0);
        __asm__ volatile("movts dma0config, %0" : : "r"(start) : "memory"); /* BUG unmodelled */
        e_dma_wait(E_DMA_0);
    }
}

static const struct {
    const char *name;
    void (*run)(void);
    bool uses_all_cores;
} scenarios[] = {
    {"unaligned", unaligned, true},
    {"dma-restart", dma_restart, false},
    {"dma-empty", dma_empty, false},
    {"hardware-loop", hardware_loop, false},
    {"testset", testset, false},
    {"multicast", multicast, true},
    {"stack-recursion", stack_recursion, false},
    {"stack-past-data", stack_past_data, false},
    {"stack-frame", stack_frame, false},
    {"stack-array", stack_array, false},
    {"stack-switch", stack_switch, false},
    {"dma-source", dma_source, false},
    {"dma-destination", dma_destination, false},
    {"dma-in-flight", dma_in_flight, false},
    {"dma-tile", dma_tile, false},
    {"dma-refill", dma_refill, false},
    {"dma-receiver", dma_receiver, true},
    {"stale-read", stale_read, false},
    {"stale-dram-read", stale_dram_read, false},
    {"stale-stack-read", stale_stack_read, false},
    {"quiet-read", quiet_read, false},
    {"quiet-dram-read", quiet_dram_read, false},
    {"heap-read", heap_read, false},
    {"unmodelled", unmodelled, false},
};

int main(int argc, char **argv)
{
    for (unsigned i = 0; argc == 3 && i < sizeof scenarios / sizeof scenarios[0]; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            is_buggy = strcmp(argv[2], "buggy") == 0;
            if (scenarios[i].uses_all_cores || am_i(0, 0))
                scenarios[i].run(); /* CALL */
            return 0;
        }
    }
    return 1;
}

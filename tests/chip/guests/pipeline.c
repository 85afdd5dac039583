/* What instructions cost, and what the timers count. */
#include "guest.h"

enum {
    TRUNCATE = 1,
    SINGLE_ISSUE = 1 << 21,
    FETCH_STALLS = 0xa,
    LOCAL_LOAD_STALLS = 0xb,
};

/* The events that timer 0 counts over some code, which starts on an 8-byte line with the pipeline
 * empty. r20 holds `pointer`. */
#define EVENTS(event, mode, pointer, code)                                                         \
    __extension__({                                                                                \
        uint32_t before_, after_;                                                                  \
        start_timer(event, mode);                                                                  \
        __asm__ volatile("mov r20, %2\n b 8f\n .balignw 8, 0x01a2\n 8: nop\n nop\n"                \
                         "movfs.l %0, ctimer0\n" code "\n movfs %1, ctimer0"                       \
                         : "=&r"(before_), "=r"(after_)                                            \
                         : "r"(pointer)                                                            \
                         : "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25",   \
                           "lr", "cc", "memory");                                                  \
        before_ - after_;                                                                          \
    })

/* Less the second MOVFS. */
#define CYCLES_IN(mode, pointer, code) (EVENTS(E_CTIMER_CLK, mode, pointer, code) - 1)
#define CYCLES(code) CYCLES_IN(0, BANK2, code)

static __attribute__((noinline)) void start_timer(unsigned event, unsigned mode)
{
    SET(ctimer0, ~0);
    SET(config, event << 4 | mode);
}

#define FADD "fadd r16, r17, r17\n"
#define LOAD "ldr r16, [r20]\n"

CASE(integer_results_are_ready_at_once)
{
    EXPECT(CYCLES("add r16, r16, 1\n add r16, r16, 1\n str r16, [r20]"), 3);
    EXPECT(CYCLES("add r20, r20, 4\n" LOAD), 2);
    EXPECT(CYCLES("ldr r16, [r20], 1\n ldr r17, [r20], 1"), 2);
    EXPECT(CYCLES("add r17, r17, 1\n" FADD), 3);
}

CASE(a_load_delays_its_user)
{
    EXPECT(CYCLES(LOAD "add r17, r18, 1"), 2);
    EXPECT(CYCLES(LOAD "add r17, r16, 1"), 3);
    EXPECT(CYCLES(LOAD "str r16, [r20]"), 3);
    EXPECT(CYCLES(LOAD "fadd r17, r16, r16"), 4);
    EXPECT(CYCLES("ldrd r16, [r20]\n add r18, r17, 1"), 3);
    EXPECT(CYCLES("ldrb r16, [r20]"), 3);
    EXPECT(CYCLES("ldrh r16, [r20]\n add r17, r16, 1"), 4);
    EXPECT(CYCLES("strb r16, [r20]"), 1);
}

CASE(an_fpu_result_takes_five_cycles_or_four_when_truncating)
{
    EXPECT(CYCLES(FADD "fadd r18, r16, r16"), 6);
    EXPECT(CYCLES(FADD "add r18, r16, 1"), 6);
    EXPECT(CYCLES(FADD "str r16, [r20]"), 5);
    EXPECT(CYCLES(FADD "movbeq r18, r19"), 6);
    EXPECT(CYCLES(".rept 5\n fmadd r16, r17, r17\n .endr"), 21);
    EXPECT(CYCLES_IN(TRUNCATE, BANK2, FADD "str r16, [r20]"), 4);
    EXPECT(CYCLES_IN(TRUNCATE, BANK2, ".rept 5\n fmadd r16, r17, r17\n .endr"), 17);
}

CASE(only_an_fpu_instruction_pairs)
{
    EXPECT(CYCLES(FADD "add r18, r18, 1"), 1);
    EXPECT(CYCLES("add r18, r18, 1\n" FADD), 1);
    EXPECT(CYCLES(FADD "ldr r18, [r20]"), 1);
    EXPECT(CYCLES(FADD "fadd r18, r17, r17"), 2);
    EXPECT(CYCLES("add r18, r18, 1\n" LOAD), 2);
    EXPECT(CYCLES(FADD "nop"), 2);
    EXPECT(CYCLES_IN(SINGLE_ISSUE, BANK2, FADD "add r18, r18, 1"), 2);
}

#define TEN_PAIRS                                                                                  \
    ".rept 2\n .irp sum, r21, r22, r23, r24, r25\n"                                                \
    "fmadd \\sum, r17, r17\n str r16, [r20]\n .endr\n .endr\n"

CASE(dense_code_stalls_on_data_in_its_own_bank)
{
    static uint32_t beside_the_code SECTION(".data_bank0");
    EXPECT(CYCLES(TEN_PAIRS), 10);
    EXPECT(EVENTS(FETCH_STALLS, 0, BANK2, TEN_PAIRS), 0);
    uint32_t stalls = EVENTS(FETCH_STALLS, 0, &beside_the_code, TEN_PAIRS);
    EXPECT_BETWEEN(stalls, 7, 10);
    EXPECT(CYCLES_IN(0, &beside_the_code, TEN_PAIRS), 10 + stalls);
}

CASE(a_taken_branch_costs_four_cycles)
{
    EXPECT(CYCLES("sub r16, r16, r16\n bne 1f\n 1:"), 2);
    EXPECT(CYCLES("b 1f\n .balign 8\n 1:"), 4);
    EXPECT(CYCLES("b 1f\n .balign 8\n .space 6\n 1: mov.l r16, 0"), 6);
    EXPECT(CYCLES("mov r16, 100\n 1: sub r16, r16, 1\n bne 1b"), 1 + 100 * 5 - 3);
    EXPECT(CYCLES("bl.l 1f\n b 2f\n .balign 8\n 1: rts\n 2:"), 12);
}

CASE(a_hardware_loop_goes_round_for_nothing)
{
    EXPECT(CYCLES("gid\n mov r16, 100\n movts lc, r16\n mov r16, %%low(1f)\n movts ls, r16\n"
                  "mov r16, %%low(2f - 4)\n movts le, r16\n b 1f\n .balign 8\n"
                  "1: .rept 8\n add.l r17, r17, 1\n .endr\n 2: gie"),
           7 + 4 + 800 + 1);
}

CASE(a_remote_load_blocks_for_three_cycles_a_hop)
{
    for (unsigned core = 0; core < CORES; core++)
        EXPECT(CYCLES_IN(0, on_core(core, BANK2), LOAD), 14 + 3 * (core / 4 + core % 4));
    EXPECT(CYCLES_IN(0, on_core(15, BANK2), "str r16, [r20]"), 1);
    EXPECT_BETWEEN(CYCLES_IN(0, DRAM, LOAD), 540, 546);
}

CASE(timers_count_instructions)
{
    EXPECT(EVENTS(E_CTIMER_IALU_INST, 0, BANK2, "add r18, r18, 1\n mov r19, 0\n" FADD), 2);
    EXPECT(EVENTS(E_CTIMER_FPU_INST, 0, BANK2, TEN_PAIRS "add r18, r18, 1"), 10);
    EXPECT(EVENTS(E_CTIMER_DUAL_INST, 0, BANK2, TEN_PAIRS "nop\n" FADD), 10);
    EXPECT(EVENTS(E_CTIMER_OFF, 0, BANK2, TEN_PAIRS), 0);
    EXPECT(EVENTS(E_CTIMER_IDLE, 0, BANK2, TEN_PAIRS), 0);
}

#define BOTH_STALLS LOAD "fadd r18, r16, r16\n fadd r18, r18, r18"

CASE(timers_count_stalls)
{
    EXPECT(EVENTS(E_CTIMER_E1_STALLS, 0, BANK2, BOTH_STALLS), 2);
    EXPECT(EVENTS(E_CTIMER_RA_STALLS, 0, BANK2, BOTH_STALLS), 2 + 4);
    EXPECT(EVENTS(LOCAL_LOAD_STALLS, 0, BANK2, "ldrb r17, [r20]\n" LOAD), 2);
    EXPECT(EVENTS(E_CTIMER_EXT_LOAD_STALLS, 0, BANK2, LOAD), 0);
    EXPECT(EVENTS(E_CTIMER_EXT_LOAD_STALLS, 0, on_core(1, BANK2), LOAD), 16);
    EXPECT(EVENTS(E_CTIMER_RA_STALLS, 0, on_core(1, BANK2), LOAD), 16);
}

/* A board takes 31 cycles for a loop around such a load, which leaves no room for both. */
CASE(a_byte_load_s_stall_passes_while_it_crosses_the_mesh)
{
    EXPECT(CYCLES_IN(0, on_core(1, BANK2), "ldrb r17, [r20]"),
           CYCLES_IN(0, on_core(1, BANK2), "ldr r17, [r20]"));
}

/* Four NOPs and an RTS: two lines of code, each a read of DRAM. */
CASE(code_in_dram_costs_a_read_a_line)
{
    DRAM[0] = DRAM[1] = 0x01a201a2;
    DRAM[2] = 0x0402194f;
    while (DRAM[2] != 0x0402194f) {
    }
    EXPECT_BETWEEN(EVENTS(E_CTIMER_EXT_FETCH_STALLS, 0, DRAM, "jalr r20"), 2 * 535, 2 * 546);
    EXPECT(EVENTS(E_CTIMER_EXT_LOAD_STALLS, 0, DRAM, "jalr r20"), 0);
}

/* ---- Banks ---- */

#define LOAD_LOOP                                                                                  \
    "mov r21, 80\n 1: .rept 10\n ldrd r16, [r20]\n ldrd r18, [r20]\n .endr\n"                      \
    "sub r21, r21, 1\n bne 1b"

/* Core 1 streams into bank 2 of core 0, at about an item in two cycles, and outranks it there. */
CHIP_CASE(incoming_writes_take_their_bank_from_the_core)
{
    uint32_t alone = CYCLES(LOAD_LOOP);
    for (unsigned in_bank2 = 0; in_bank2 < 2; in_bank2++) {
        barrier();
        if (me == 1) {
            start_dma(on_core(0, BANK2), BANK2, 1024, 0);
            await_dma();
        } else if (me == 0) {
            delay(100);
            uint32_t cycles = CYCLES_IN(0, in_bank2 ? BANK2 : BANK3, LOAD_LOOP);
            if (in_bank2)
                EXPECT_BETWEEN(cycles, alone + alone / 4, 2 * alone);
            else
                EXPECT(cycles, alone);
        }
    }
}

static uint32_t items_moved_during_loads(volatile uint32_t *loaded, uint32_t *cycles)
{
    start_dma(on_core(1, BANK2), BANK2, 1024, 0);
    *cycles = CYCLES_IN(0, loaded, LOAD_LOOP);
    uint32_t left = GET(dma0count) & 0xffff;
    await_dma();
    return 1024 - left;
}

/* The loop leaves its bank free for 400 of its 2000 cycles. The first 128 items go unhindered. */
CASE(dma_gives_way_to_its_core_at_a_bank)
{
    uint32_t apart, together;
    EXPECT_BETWEEN(items_moved_during_loads(BANK3, &apart), 900, 1000);
    EXPECT_BETWEEN(items_moved_during_loads(BANK2, &together), 300, 460);
    EXPECT(together, apart);
}

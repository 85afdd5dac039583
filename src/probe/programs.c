#include "probe/programs.h"

#include "core/address_map.h"

#include <stdlib.h>
#include <string.h>

void programs_init(Programs *programs, EpiemuRuntime *runtime)
{
    EpiemuBoard *board = epiemu_runtime_board(runtime);
    *programs =
        (Programs){.runtime = runtime, .board = board, .core_count = epiemu_core_count(board)};
    programs->on_core = allocate(programs->core_count, sizeof(Program *));
    for (unsigned core = 0; core < programs->core_count; core++)
        programs_update(programs, core);
}

static void free_program(Program *program)
{
    if (program->debug_info)
        epiemu_debuginfo_free(program->debug_info);
    epiemu_image_free(program->image);
    free(program);
}

void programs_release(Programs *programs)
{
    for (size_t i = 0; i < programs->all.count; i++)
        free_program(programs->all.items[i]);
    free(programs->all.items);
    free(programs->on_core);
}

/* A file that is opened again is still the same program. */
static bool is_same_file(const EpiemuImage *a, const EpiemuImage *b)
{
    size_t a_size;
    size_t b_size;
    const void *a_bytes = epiemu_image_bytes(a, &a_size);
    const void *b_bytes = epiemu_image_bytes(b, &b_size);
    return a == b || (a_size == b_size && strcmp(epiemu_image_path(a), epiemu_image_path(b)) == 0 &&
                      memcmp(a_bytes, b_bytes, a_size) == 0);
}

static Program *find_or_add(Programs *programs, EpiemuImage *image)
{
    for (size_t i = 0; i < programs->all.count; i++)
        if (is_same_file(programs->all.items[i]->image, image))
            return programs->all.items[i];
    Program *program = allocate(1, sizeof *program);
    program->image = epiemu_image_retain(image);
    *ARRAY_ADD(programs->all) = program;
    return program;
}

static void drop_if_unused(Programs *programs, Program *program)
{
    for (unsigned core = 0; core < programs->core_count; core++)
        if (programs->on_core[core] == program)
            return;
    size_t index = 0;
    while (programs->all.items[index] != program)
        index++;
    programs->all.items[index] = programs->all.items[--programs->all.count];
    free_program(program);
}

Program *programs_update(Programs *programs, unsigned core)
{
    EpiemuImage *image = epiemu_runtime_image(programs->runtime, core);
    Program *before = programs->on_core[core];
    programs->on_core[core] = image ? find_or_add(programs, image) : NULL;
    if (before && !before->is_kept)
        drop_if_unused(programs, before);
    return programs->on_core[core];
}

EpiemuDebugInfo *program_debug_info(Program *program)
{
    if (!program->debug_info)
        program->debug_info = epiemu_debuginfo_new(program->image);
    return program->debug_info;
}

bool is_in_dram(const EpiemuBoard *board, uint32_t address)
{
    return locate_in(&epiemu_board_config(board)->layout, 0, address).memory == MEMORY_DRAM;
}

uint32_t fetch_word(EpiemuBoard *board, unsigned core, uint32_t pc)
{
    uint32_t word = 0;
    if (!epiemu_read(board, core, pc, &word, sizeof word))
        epiemu_read(board, core, pc, &word, sizeof(uint16_t)); /* at the end of a memory */
    return word;
}

const char *symbol_name_at(const EpiemuImage *image, uint32_t address)
{
    const EpiemuSymbol *symbol = image ? epiemu_image_symbol_at(image, address) : NULL;
    return symbol ? symbol->name : "";
}

const EpiemuSection *section_below_stack(const EpiemuImage *image, uint32_t stack_top)
{
    size_t count;
    const EpiemuSection *sections = epiemu_image_sections(image, &count);
    while (count-- > 0) {
        const EpiemuSection *section = &sections[count];
        if (section->size && range_end(section_range(section)) <= stack_top &&
            (section->address < EPIEMU_SRAM_SIZE) == (stack_top <= EPIEMU_SRAM_SIZE))
            return section;
    }
    return NULL;
}

CodeWalk walk_range(const EpiemuImage *image, EpiemuRange range)
{
    return (CodeWalk){.image = image, .next = range.address, .end = range_end(range)};
}

CodeWalk walk_all_code(const EpiemuImage *image)
{
    CodeWalk walk = {.image = image};
    walk.sections = epiemu_image_sections(image, &walk.section_count);
    return walk;
}

bool next_instruction(CodeWalk *walk)
{
    uint32_t word = 0;
    while (walk->next >= walk->end ||
           epiemu_image_read(walk->image, (uint32_t)walk->next, &word, sizeof word) == 0) {
        if (walk->section_count == 0)
            return false;
        const EpiemuSection *section = walk->sections++;
        walk->section_count--;
        walk->next = section->address;
        walk->end = section->is_code ? range_end(section_range(section)) : 0;
    }
    walk->pc = (uint32_t)walk->next;
    walk->word = word;
    walk->next += isa_length(word);
    return true;
}

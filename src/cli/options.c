/* The options that every session command takes. */
#include "cli/session.h"

#include "cli/transfer.h"
#include "util/alloc.h"
#include "util/numbers.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define MESH_SIDE 64u
#define MAX_THREADS 256u

enum {
    OPTION_ALLOW_IDLE = 256,
    OPTION_BOARD,
    OPTION_DUMP,
    OPTION_ENGINE,
    OPTION_HDF,
    OPTION_LOAD,
    OPTION_MAX_CYCLES,
    OPTION_ORIGIN,
    OPTION_ROOT,
    OPTION_SEED,
    OPTION_WEAK_ORDER,
    OPTION_STATS,
    OPTION_SUMMARY,
    OPTION_SYNC,
    OPTION_THREADS,
};

static const struct argp_option workgroup_options[] = {
    {NULL, 0, NULL, 0, "The workgroup:", 1},
    {"rows", 'r', "ROWS", 0, "Rows of cores to load (default: 1)", 0},
    {"cols", 'c', "COLS", 0, "Columns of cores to load (default: 1)", 0},
    {"origin", OPTION_ORIGIN, "ROW,COL", 0, "Its north-west core on the chip (default: 0,0)", 0},
    {"allow-idle", OPTION_ALLOW_IDLE, NULL, 0, "Accept cores that end in IDLE or while (1);", 0},
    {0},
};

static const struct argp_option board_options[] = {
    {NULL, 0, NULL, 0, "The board:", 2},
    {"board", OPTION_BOARD, "NAME", 0, "parallella (default), parallella-2016 or parallella-2015",
     0},
    {"hdf", OPTION_HDF, "FILE", 0, "Take the chip's shape and the DRAM window from FILE", 0},
    {"seed", OPTION_SEED, "N", 0, "Vary start order and mesh delays, repeatably", 0},
    {"weak-order", OPTION_WEAK_ORDER, NULL, 0,
     "Let a load pass the core's own earlier store, as a board may, and report each case", 0},
    {"max-cycles", OPTION_MAX_CYCLES, "N", 0, "Give up after N cycles, with status 124", 0},

    {NULL, 0, NULL, 0, "Data in and out:", 3},
    {"root", OPTION_ROOT, "DIR", 0, "Confine the guest's files to DIR (default: .)", 0},
    {"load", OPTION_LOAD, "WHERE=FILE", 0,
     "Copy FILE into memory before the run. WHERE is [ROW,COL:]PLACE[+OFFSET][:SIZE], where PLACE "
     "is an address, symbol or section",
     0},
    {"dump", OPTION_DUMP, "WHERE=FILE", 0, "Copy memory to FILE after the run", 0},
    {"stats", OPTION_STATS, "FILE", 0, "Write statistics to FILE, as JSON", 0},
    {"summary", OPTION_SUMMARY, NULL, 0, "Say where the time went, on standard error", 0},

    {NULL, 0, NULL, 0, "The emulator (these never change a result):", 4},
    {"engine", OPTION_ENGINE, "jit|interp", 0, "Translate or interpret (default: jit, if there)",
     0},
    {"sync", OPTION_SYNC, "auto|exact", 0, "Let cores run ahead, or not (default: auto)", 0},
    {"threads", OPTION_THREADS, "N", 0, "Host threads to use (default: one for each CPU)", 0},
    {0},
};

typedef struct Parse {
    Session *session;
    const Syntax *syntax;
    const char *board, *hdf;
    ARRAY(struct argp_child) children;
    ARRAY(void *) inputs; /* for each child */
} Parse;

/* Whether `text` is the second of two words. */
static bool choose(const struct argp_state *state, const char *option, const char *text,
                   const char *first, const char *second)
{
    if (strcmp(text, first) != 0 && strcmp(text, second) != 0)
        argp_error(state, "%s needs %s or %s, not '%s'", option, first, second, text);
    return strcmp(text, second) == 0;
}

static error_t parse_workgroup_option(int key, char *text, struct argp_state *state)
{
    Session *session = state->input;
    EpiemuWorkgroup *group = &session->group;
    switch (key) {
    case 'r': group->rows = (unsigned)number_option(state, "-r", text, 1, MESH_SIDE); break;
    case 'c': group->cols = (unsigned)number_option(state, "-c", text, 1, MESH_SIDE); break;
    case OPTION_ALLOW_IDLE: session->allow_idle = true; break;
    case OPTION_ORIGIN:
        if (!parse_coordinates(text, &group->row, &group->col))
            argp_error(state, "--origin needs ROW,COL, such as 1,2, not '%s'", text);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static error_t parse_board_option(int key, char *text, struct argp_state *state)
{
    Parse *parse = state->input;
    Session *session = parse->session;
    EpiemuConfig *config = &session->config;
    switch (key) {
    case OPTION_BOARD: parse->board = text; break;
    case OPTION_HDF: parse->hdf = text; break;
    case OPTION_ROOT: session->root = text; break;
    case OPTION_STATS: session->stats_path = text; break;
    case OPTION_SUMMARY: session->wants_summary = true; break;
    case OPTION_SEED: config->seed = number_option(state, "--seed", text, 0, UINT64_MAX); break;
    case OPTION_WEAK_ORDER: config->weak_order = true; break;
    case OPTION_MAX_CYCLES:
        session->max_cycles = number_option(state, "--max-cycles", text, 1, INT64_MAX);
        break;
    case OPTION_THREADS:
        config->threads = (unsigned)number_option(state, "--threads", text, 1, MAX_THREADS);
        break;
    case OPTION_ENGINE:
        config->engine = choose(state, "--engine", text, "jit", "interp") ? EPIEMU_ENGINE_INTERP
                                                                          : EPIEMU_ENGINE_JIT;
        break;
    case OPTION_SYNC:
        config->sync =
            choose(state, "--sync", text, "auto", "exact") ? EPIEMU_SYNC_EXACT : EPIEMU_SYNC_AUTO;
        break;
    case OPTION_LOAD:
    case OPTION_DUMP:
        if (!add_transfer(session, text, key == OPTION_DUMP))
            argp_error(state,
                       "%s needs [ROW,COL:]PLACE[+OFFSET][:SIZE]=FILE, such as 0,1:result=out.bin "
                       "or 0x8f000000:64=out.bin, not '%s'",
                       key == OPTION_DUMP ? "--dump" : "--load", text);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void take_operand(Parse *parse, char *text, struct argp_state *state)
{
    Session *session = parse->session;
    bool follows_dashes = state->quoted > 0 && state->next > state->quoted;
    if (parse->syntax->takes_command || (follows_dashes && session->program_count > 0)) {
        session->arguments = &state->argv[state->next - 1];
        state->next = state->argc;
    } else {
        session->programs[session->program_count++] = text;
    }
}

static void place_workgroup(Session *session, const struct argp_state *state)
{
    EpiemuWorkgroup *group = &session->group;
    place_on_chip(&session->config.layout, &group->row, &group->col); /* else the loader refuses */
    if (session->program_count == 0)
        argp_error(state, "name a program to run");
    if (session->program_count > (size_t)group->rows * group->cols)
        argp_error(state,
                   "%zu programs are too many for a %ux%u workgroup; enlarge it with -r and -c, or "
                   "put a program's arguments after --",
                   session->program_count, group->rows, group->cols);
}

static void finish_parse(Parse *parse, const struct argp_state *state)
{
    Session *session = parse->session;
    EpiemuConfig *config = &session->config;
    EpiemuError error;
    if ((parse->board && !epiemu_config_use_board(config, parse->board, &error)) ||
        (parse->hdf && !epiemu_read_hdf(parse->hdf, &config->layout, &error)))
        argp_failure(state, STATUS_USAGE, 0, "%s", error.message);
    if (parse->syntax->takes_command)
        session->group = (EpiemuWorkgroup){0, 0, config->layout.rows, config->layout.cols};
    else
        place_workgroup(session, state);
}

static error_t parse_operands(int key, char *text, struct argp_state *state)
{
    Parse *parse = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        memcpy(state->child_inputs, parse->inputs.items, parse->inputs.count * sizeof(void *));
        break;
    case ARGP_KEY_ARG: take_operand(parse, text, state); break;
    case ARGP_KEY_END: finish_parse(parse, state); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void add_child(Parse *parse, const struct argp *options, void *input)
{
    if (options) {
        *ARRAY_ADD(parse->children) = (struct argp_child){.argp = options};
        *ARRAY_ADD(parse->inputs) = input;
    }
}

static unsigned count_processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0
               ? (unsigned)min_u64((uint64_t)CPU_COUNT(&set), MAX_THREADS)
               : 1;
}

void session_parse(Session *session, const Syntax *syntax, void *input, int argc, char **argv)
{
    static const struct argp workgroup = {.options = workgroup_options,
                                          .parser = parse_workgroup_option};
    static const struct argp board = {.options = board_options, .parser = parse_board_option};
    size_t extension_count = 0;
    while (extensions[extension_count])
        extension_count++;
    *session = (Session){
        .config = epiemu_default_config(),
        .group = {.rows = 1, .cols = 1},
        .max_cycles = EPIEMU_FOREVER,
        .root = ".",
        .programs = allocate((size_t)argc, sizeof(char *)),
        .arguments = &argv[argc],
        .extension_states = allocate(extension_count + 1, sizeof(void *)),
        .shares_output = syntax->takes_command,
    };
    session->config.threads = count_processors();

    Parse parse = {.session = session, .syntax = syntax};
    add_child(&parse, syntax->takes_command ? NULL : &workgroup, session);
    add_child(&parse, &board, &parse);
    for (size_t i = 0; i < extension_count; i++) {
        session->extension_states[i] = allocate(1, extensions[i]->state_size);
        add_child(&parse, extensions[i]->options, session->extension_states[i]);
    }
    add_child(&parse, syntax->options, input);
    *ARRAY_ADD(parse.children) = (struct argp_child){0};

    const struct argp parser = {.parser = parse_operands,
                                .args_doc = syntax->operands,
                                .doc = syntax->description,
                                .children = parse.children.items};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &parse);
    free(parse.children.items);
    free(parse.inputs.items);
}

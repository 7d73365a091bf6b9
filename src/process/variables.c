/* The AMBI_ environment variables: each is declared here, once, with its help. */
#include "variables.h"

#include "core/error.h"
#include "core/selector.h"

#include <ambi/setup.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct variable {
    ambi_variable_info info;
    /* Whether `text` is well formed. Null if any is. */
    bool (*parse)(const struct variable *variable, const char *text, uint64_t *number);
    const char *expected;
    uint64_t number;
    char problem[512];
} variable;

/* The place of `text` among words that ", " separates, from 1; or 0. */
static uint64_t place_in(const char *words, const char *text) {
    for (uint64_t place = 1; *words; place++) {
        size_t length = strcspn(words, ",");
        if (strlen(text) == length && strncasecmp(words, text, length) == 0) return place;
        words += length;
        words += strspn(words, ", ");
    }
    return 0;
}

static bool parse_choice(const variable *self, const char *text, uint64_t *number) {
    *number = place_in(self->expected, text);
    return *number != 0;
}

#define SHAPES                                                                                                 \
    "plain, fast, team2, team4, team8, team16, team32, team64, team128, team256, team512, team1024, elastic, " \
    "flat1, flat2, flat4, flat8, wide, tiled1, tiled2, tiled4, tiled8, folds1, folds2, folds4, folds8, folds16"
#define SHAPE_OPTIONS                                                                                            \
    "constants, innermost, shared, block64, block128, block512, rows1, rows8, resident1, resident2, resident3, " \
    "resident4"

static bool parse_shape(const variable *self, const char *text, uint64_t *number) {
    char words[128], *rest = words;
    (void)self;
    if (snprintf(words, sizeof words, "%s", text) >= (int)sizeof words) return false;
    *number = place_in(SHAPES, strsep(&rest, "-"));
    while (rest)
        if (!place_in(SHAPE_OPTIONS, strsep(&rest, "-"))) return false;
    return *number != 0;
}

static bool parse_switch(const variable *self, const char *text, uint64_t *number) {
    (void)self;
    *number = place_in("1, on, yes, true", text) != 0;
    return *number || place_in("0, off, no, false", text);
}

static bool parse_profile(const variable *self, const char *text, uint64_t *number) {
    if (parse_switch(self, text, number)) return true;
    size_t length = strlen(text);
    *number = 1;
    return length > 5 && strcasecmp(text + length - 5, ".json") == 0;
}

static bool parse_size(const variable *self, const char *text, uint64_t *number) {
    (void)self;
    size_t digits = strspn(text, "0123456789");
    uint64_t unit = place_in("K, M, G", text + digits);
    if (digits == 0 || digits > 18 || (text[digits] && !unit)) return false;
    return !__builtin_mul_overflow(strtoull(text, NULL, 10), UINT64_C(1) << (10 * unit), number);
}

static bool parse_threads(const variable *self, const char *text, uint64_t *number) {
    (void)self;
    *number = strtoull(text, NULL, 10);
    return !text[strspn(text, "0123456789")] && *number >= 1 && *number <= 1024;
}

static bool parse_selector(const variable *self, const char *text, uint64_t *number) {
    (void)self;
    selector parsed;
    *number = 0;
    return ambi_selector_parse(text, &parsed);
}

static variable variables[VARIABLE_COUNT] = {
    [VARIABLE_DEVICE] = {.info = {.name = "AMBI_DEVICE", .help = "The default device. Default: auto."},
                         .parse = parse_selector,
                         .expected = SELECTOR_FORMS},
    [VARIABLE_ON_ERROR] = {.info = {.name = "AMBI_ON_ERROR",
                                    .help = "What the default error handler does. Default: print."},
                           .parse = parse_choice,
                           .expected = "print, quiet, exit, abort"},
    [VARIABLE_SYNC] = {.info = {.name = "AMBI_SYNC", .help = "1 waits after each operation, to pin a fault on it."},
                       .parse = parse_switch,
                       .expected = "0, 1"},
    [VARIABLE_PROFILE] = {.info = {.name = "AMBI_PROFILE",
                                   .help = "1 prints a profile at exit; FILE.json writes a trace for Perfetto."},
                          .parse = parse_profile,
                          .expected = "0, 1, a file name that ends in .json"},
    [VARIABLE_VERBOSE] = {.info = {.name = "AMBI_VERBOSE",
                                   .help = "1 logs the choice of device, and how each kernel is compiled and run."},
                          .parse = parse_switch,
                          .expected = "0, 1"},
    [VARIABLE_SIMD] = {.info = {.name = "AMBI_SIMD",
                                .help = "The widest CPU loops to use: none, base, avx2 or avx512. Default: avx512."},
                       .parse = parse_choice,
                       .expected = "none, base, avx2, avx512"},
    [VARIABLE_SHAPE] = {.info = {.name = "AMBI_SHAPE",
                                 .help = "For tests: plain runs kernels in the most general way; fast, in the fastest "
                                         "that is legal, however short the range; a GPU's variant, in that."},
                        .parse = parse_shape,
                        .expected = SHAPES "; then perhaps, each after a hyphen: " SHAPE_OPTIONS},
    [VARIABLE_TUNE] = {.info = {.name = "AMBI_TUNE",
                                .help = "0 keeps ambi from trying other variants of a kernel; eager tries them from "
                                        "the start. Default: 1."},
                       .parse = parse_choice,
                       .expected = "0, 1, eager"},
    [VARIABLE_BATCH] = {.info = {.name = "AMBI_BATCH",
                                 .help = "0 runs the work of batches and recordings as it was given; eager, for tests, "
                                         "joins all that may be joined, at once. Default: 1."},
                        .parse = parse_choice,
                        .expected = "0, 1, eager"},
    [VARIABLE_STRICT_EXAMINE] = {.info = {.name = "AMBI_STRICT_EXAMINE",
                                          .help = "Which launches strict examines: some or all. Default: some."},
                                 .parse = parse_choice,
                                 .expected = "some, all"},
    [VARIABLE_STRICT_ON_FINDING] = {.info = {.name = "AMBI_STRICT_ON_FINDING",
                                             .help =
                                                 "What strict does after a report: stop or continue. Default: stop."},
                                    .parse = parse_choice,
                                    .expected = "stop, continue"},
    /* The backend knows the kinds, so it checks this one when its device is opened. */
    [VARIABLE_STRICT_SUPPRESS] = {.info = {.name = "AMBI_STRICT_SUPPRESS",
                                           .help = "Findings that strict ignores, as in race:relax,leak."}},
    [VARIABLE_CACHE_DIR] = {.info = {.name = "AMBI_CACHE_DIR",
                                     .help = "Where compiled kernels are kept. Default: $XDG_CACHE_HOME/ambi, else "
                                             "~/.cache/ambi."}},
    [VARIABLE_CACHE_SIZE] = {.info = {.name = "AMBI_CACHE_SIZE",
                                      .help = "The cache's limit, as in 2G; 0 stores nothing. Default: 256M."},
                             .parse = parse_size,
                             .expected = "a number of bytes, the same with K, M or G after it"},
    [VARIABLE_COMPILE_THREADS] = {.info = {.name = "AMBI_COMPILE_THREADS",
                                           .help = "The most kernels to compile at once; 1 compiles none ahead of "
                                                   "its launch. Default: the process's cores."},
                                  .parse = parse_threads,
                                  .expected = "the numbers from 1 to 1024"},
    [VARIABLE_POOL_SIZE] = {.info = {.name = "AMBI_POOL_SIZE",
                                     .help = "The most freed memory to keep for reuse on a GPU, as in 2G. Default: it "
                                             "follows use."},
                            .parse = parse_size,
                            .expected = "a number of bytes, the same with K, M or G after it"},
    [VARIABLE_NVRTC] = {.info = {.name = "AMBI_NVRTC",
                                 .help = "The NVRTC library to compile kernels with. Default: the toolkit's, else the "
                                         "first on the loader's path that suits the GPU."}},
    [VARIABLE_PLUGIN_PATH] = {.info = {.name = "AMBI_PLUGIN_PATH",
                                       .help = "More folders of plug-ins: absolute paths, with : between them."}},
    [VARIABLE_CC] = {.info = {.name = "AMBI_CC", .help = "The compiler that ambicc runs."}}};

static void read_one(variable *self) {
    const char *text = getenv(self->info.name);
    if (!text || !*text) return;
    const char *copy = strdup(text);
    self->info.value = copy ? copy : text;
    if (!self->parse || self->parse(self, text, &self->number)) return;
    self->number = 0;
    snprintf(self->problem, sizeof self->problem, "%s is \"%.200s\"; it must be one of: %s", self->info.name, text,
             self->expected);
    self->info.problem = self->problem;
}

setting_numbers ambi_setting_numbers;

static void read_all(void) {
    for (int id = 0; id < VARIABLE_COUNT; id++) {
        read_one(&variables[id]);
        ambi_setting_numbers.each[id] = variables[id].number;
    }
    atomic_store(&ambi_setting_numbers.are_read, true);
}

static const variable *get(int id) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_all);
    return &variables[id];
}

const char *ambi_setting_text(variable_id id) { return get((int)id)->info.problem ? NULL : variables[id].info.value; }

const char *ambi_setting_named(const char *name) {
    for (variable_id id = 0; id < VARIABLE_COUNT; id++)
        if (strcmp(variables[id].info.name, name) == 0) return ambi_setting_text(id);
    return NULL;
}

uint64_t ambi_setting_number_named(const char *name) {
    for (variable_id id = 0; id < VARIABLE_COUNT; id++)
        if (strcmp(variables[id].info.name, name) == 0) return ambi_setting_number(id);
    return 0;
}

ambi_status ambi_settings_check(void) {
    for (int id = 0; id < VARIABLE_COUNT; id++)
        if (get(id)->info.problem) return ambi_fail(AMBI_ERROR_ENVIRONMENT, "%s", variables[id].problem);
    return AMBI_OK;
}

const ambi_variable_info *ambi_variable_get(int index) {
    return index >= 0 && index < VARIABLE_COUNT ? &get(index)->info : NULL;
}

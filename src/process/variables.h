/* The AMBI_ environment variables, read once. */
#ifndef AMBI_PROCESS_VARIABLES_H
#define AMBI_PROCESS_VARIABLES_H

#include <ambi/error.h>

#include <stdatomic.h>

typedef enum variable_id {
    VARIABLE_DEVICE,
    VARIABLE_ON_ERROR,
    VARIABLE_SYNC,
    VARIABLE_PROFILE,
    VARIABLE_VERBOSE,
    VARIABLE_SIMD,
    VARIABLE_SHAPE,
    VARIABLE_TUNE,
    VARIABLE_BATCH,
    VARIABLE_STRICT_EXAMINE,
    VARIABLE_STRICT_ON_FINDING,
    VARIABLE_STRICT_SUPPRESS,
    VARIABLE_CACHE_DIR,
    VARIABLE_CACHE_SIZE,
    VARIABLE_COMPILE_THREADS,
    VARIABLE_POOL_SIZE,
    VARIABLE_NVRTC,
    VARIABLE_PLUGIN_PATH,
    VARIABLE_CC,
    VARIABLE_COUNT
} variable_id;

/* The numbers of VARIABLE_SHAPE. */
enum { FORCE_PLAIN = 1, FORCE_FAST };

/* The numbers of VARIABLE_TUNE, and of VARIABLE_BATCH. */
enum { TUNING_OFF = 1 };
enum { BATCH_OFF = 1, BATCH_ON, BATCH_EAGER };

/* Null if unset, empty or malformed. */
const char *ambi_setting_text(variable_id id);

/* Every launch asks for several of these, so that needs no call. */
typedef struct setting_numbers {
    atomic_bool are_read;
    uint64_t each[VARIABLE_COUNT];
} setting_numbers;
extern __attribute__((visibility("hidden"))) setting_numbers ambi_setting_numbers;

/* 0 or 1 for a switch, bytes for a size, the place from 1 for a choice. 0 if there is no text. */
static inline uint64_t ambi_setting_number(variable_id id) {
    if (!atomic_load(&ambi_setting_numbers.are_read)) (void)ambi_setting_text(id);
    return ambi_setting_numbers.each[id];
}

const char *ambi_setting_named(const char *name);
uint64_t ambi_setting_number_named(const char *name);

/* Fails if any is malformed. */
ambi_status ambi_settings_check(void);

#endif

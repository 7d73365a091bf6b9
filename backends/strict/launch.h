/* A launch in progress, and the experiments that are made on it. */
#ifndef AMBI_STRICT_LAUNCH_H
#define AMBI_STRICT_LAUNCH_H

#include "strict.h"

#include <string.h>

enum { USE_CHANGES = AMBI_USE_WRITE | AMBI_USE_ATOMIC, MOST_SAMPLES = 256, MOST_SHAPES = 16 };

/* A difference between two runs counts only if it is the same this many times. */
enum { CONFIRMATIONS = 3 };

/* All that a kernel may do to one block. */
typedef struct use {
    block *block;
    extent where; /* Both ends are multiples of 8. */
    uint32_t how; /* AMBI_USE_READ, _WRITE and _ATOMIC. */
    const char *name;
    const unsigned char *pointer; /* That `name` stands for. */
    uint32_t element_size;
    bool shared;  /* Two iterations may touch one byte. */
    bool vague;   /* Which bytes are touched is not known beforehand. */
    bool reached; /* It may be touched through a pointer that is not among the arguments. */
    int protection;

    /* Copies of `where`, in an examined launch that may change it: before it, after it, and during a trial. */
    unsigned char *before, *after, *midway;
    unsigned char *seen[2]; /* A bit for each byte that was seen to be touched, and to be written. May be null. */
} use;

/* What is kept of a kernel from launch to launch. */
typedef struct history {
    double credit; /* Seconds that examining it may take. */
    uint64_t shapes[MOST_SHAPES];
    int shape_count, early_count, small_count;
    double seconds; /* Of its last examined launch, in all. */
    unsigned next_trial;
    bool noisy; /* Its output varies though no race was found, as with a struct's padding. */
} history;

/* A byte that an iteration writes. */
typedef struct sample {
    int64_t item;
    unsigned char *at;
} sample;

typedef struct run {
    ambi_launch launch; /* First, so that a job finds the rest. With traps for host pointers among its arguments. */
    const ambi_launch *given;
    ambi_backend_stream *stream;
    moment when;
    use *uses;
    size_t use_count;

    bool roams;     /* It may touch blocks that its arguments do not point into. */
    bool may_race;  /* As far as its facts tell. */
    bool fresh;     /* The kernel's first launch from this line over this many items. */
    bool examined;  /* Experiments are made. */
    bool timed;     /* The real run is. */
    bool watched;   /* Each block has its own protection, so that a fault tells of any other use. */
    size_t copied;  /* Bytes in all `before`. */
    bool too_large; /* Some `before` is missing. */

    history *history;
    double allowance, seconds; /* For the experiments; of the real run. */
    void *partials[AMBI_MAX_PARAMETERS];
    size_t partial_bytes; /* They are one array. */
    sample samples[MOST_SAMPLES];
    size_t sample_count;
} run;

static inline uint64_t word_at(const unsigned char *at) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/* All ones in each byte in which two words differ. */
static inline uint64_t differing(uint64_t a, uint64_t b) {
    const uint64_t low = UINT64_C(0x7f7f7f7f7f7f7f7f), d = a ^ b;
    return (((((d & low) + low) | d) & ~low) >> 7) * 0xff;
}

/* Of some iterations that were run again. */
typedef struct ending {
    int signal;        /* That cut them short, or 0. */
    unsigned char *at; /* The address, if that was a fault. */
} ending;

#define EACH_USE(u, r) for (use *u = (r)->uses; u < (r)->uses + (r)->use_count; u++) /* NOLINT(bugprone-macro-*) */
#define EACH_COPIED(u, r) \
    EACH_USE (u, r)       \
        if ((u)->before)

static inline void load(const use *u, const unsigned char *copy) { memcpy(u->where.start, copy, size_of(u->where)); }
static inline void save(const use *u, unsigned char *copy) { memcpy(copy, u->where.start, size_of(u->where)); }

/* ---- uses.c ---- */

ambi_status ambi_strict_gather(run *r, unsigned char *arguments);
void ambi_strict_copy_before(run *r, use *u);
void ambi_strict_set_protection(use *u, int protection);
use *ambi_strict_use_at(const run *r, const unsigned char *at); /* Null unless `at` is in a used block's pages. */
void ambi_strict_mark(use *u, bool written, const unsigned char *at, size_t bytes);
void ambi_strict_mark_element(use *u, bool written, const unsigned char *at); /* That an access starts at. */
void ambi_strict_mark_changes(use *u, const unsigned char *earlier);          /* As written. */
void ambi_strict_record(run *r);
/* A fault in the real run. It returns if the kernel may go on. */
void ambi_strict_kernel_fault(run *r, unsigned char *at);

/* ---- rerun.c ---- */

/* The items from `first` to `end` whose bits under `mask` have the parity `side`. */
typedef struct part {
    int64_t first, end;
    uint64_t mask;
    int side;
    bool backwards;
} part;

double ambi_strict_cpu_seconds(void);
bool ambi_strict_is_run_whole(const run *r); /* Of a very long range only the ends are run again. */
void ambi_strict_indices(const run *r, int64_t item, int64_t *indices);

/* Between these, parts can be run and nothing is printed. The first may fail. */
bool ambi_strict_reruns_begin(run *r);
void ambi_strict_reruns_end(run *r);
/* Accumulators go to r->partials. A part that takes far too long is cut short. */
ending ambi_strict_rerun(run *r, part items);
ending ambi_strict_rerun_within(run *r, part items, double seconds);

/* ---- samples.c ---- */

/* Before the real run: finds where a few iterations first touch each block, and leaves memory as it was. */
void ambi_strict_sample(run *r);

/* ---- traps.c ---- */

void ambi_strict_clear_traps(void);
/* A pointer to closed pages, to stand for one to the host's memory. `name` is null for a stored one. */
unsigned char *ambi_strict_trap_for(const unsigned char *pointer, const char *name);
void ambi_strict_check_traps(const unsigned char *at); /* Stops if a trap explains the fault. */
void ambi_strict_find_stored_pointers(run *r);

/* ---- stale.c ---- */

/* Stops if what the kernel does depends on bytes that another stream's unordered work writes. */
void ambi_strict_find_stale_reads(run *r);

/* ---- trace.c ---- */

bool ambi_strict_wants_trace(const run *r);
void ambi_strict_trace(run *r);
bool ambi_strict_trace_fault(unsigned char *at, void *context); /* True if the kernel may go on. */

/* ---- races.c ---- */

_Noreturn void ambi_strict_stop_both_write(run *r, sample first, sample second);

/* Every search comes after the real run, and spoils the memory that was copied. This one spoils `before` too. */
void ambi_strict_find_races(run *r);

/* ---- fault.c ---- */

void ambi_strict_set_running(run *r);
/* Between these the backend gets the signals that it provokes, whatever the program has done about them. */
void ambi_strict_take_signals(void);
void ambi_strict_return_signals(void);
ending ambi_strict_attempt(void (*body)(const void *context), const void *context);

#endif

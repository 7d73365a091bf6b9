/* Each thread's private copies of the arrays that a launch scatters into. Threads then share no cache line, and if
 * all such arrays are copied, the kernel's atomic operations are plain ones. */
#include "scatter.h"

#include "process/sanitizer.h"

#include <ambi/atomic.h>

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_SHARE = 16,  /* All copies together take at most this fraction of the host's memory. */
    BYTES_AN_ITEM = 32, /* Clearing and combining so many takes about as long as an atomic operation. */
    FEWEST_ITEMS = 256, /* Of the least cost. */
    TRIED_SHARE = 256,  /* Guesses are given up once a step through the range exceeds this fraction of it. */
    PARALLEL_BYTES = 256 << 10,
    STRIP = 512 /* Elements that are combined at a time. */
};

static const double bytes_a_second = 16e9; /* That are cleared and combined. */
/* Until a kernel with open-ended loops has been timed, they count for so many trips, up to so many bytes. */
static const double unknown_trips = 256, untimed_bytes = 64 << 10;

typedef struct operation {
    void (*clear)(void *copy, size_t count);
    /* Combines `count` elements, up to STRIP, of each of the copies into the array. */
    void (*combine)(void *array, const char *copy, size_t stride, int copies, size_t count);
} operation;

/* gcc vectorises little at -O2 unless asked. clang needs no asking, and warns where it cannot oblige. */
#if defined(_OPENMP) && !defined(__clang__)
#define SIMD _Pragma("omp simd")
#else
#define SIMD
#endif

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */

/* What no iteration touched is left alone: it may hold anything. Minima and maxima ignore NaN, so that is theirs. */
#define OPERATION(name, T, identity, combined, atomic, is_identity)                                       \
    static void clear_##name(void *copy, size_t count) {                                                  \
        SIMD for (size_t e = 0; e < count; e++) ((T *)copy)[e] = identity;                                \
    }                                                                                                     \
    static void combine_##name(void *array, const char *copy, size_t stride, int copies, size_t count) {  \
        T totals[STRIP];                                                                                  \
        memcpy(totals, copy, count * sizeof(T));                                                          \
        while (--copies > 0) {                                                                            \
            const T *next = (const void *)(copy += stride);                                               \
            SIMD for (size_t e = 0; e < count; e++) {                                                     \
                const T a = totals[e], b = next[e];                                                       \
                totals[e] = combined;                                                                     \
            }                                                                                             \
        }                                                                                                 \
        for (size_t e = 0; e < count; e++) {                                                              \
            const T a = totals[e];                                                                        \
            if (!(is_identity)) atomic((T *)array + e, a);                                                \
        }                                                                                                 \
    }

#define ORDERED(suffix, T, least, greatest)                                                               \
    OPERATION(min_##suffix, T, greatest, ambi_min(a, b), ambi_atomic_min, a == greatest)                  \
    OPERATION(max_##suffix, T, least, ambi_max(a, b), ambi_atomic_max, a == least)

#define UNSIGNED(suffix, T, greatest)                                                                     \
    ORDERED(suffix, T, 0, greatest)                                                                       \
    OPERATION(add_##suffix, T, 0, a + b, ambi_atomic_add, a == 0)                                         \
    OPERATION(or_##suffix, T, 0, a | b, ambi_atomic_or, a == 0)                                           \
    OPERATION(and_##suffix, T, greatest, a & b, ambi_atomic_and, a == greatest)                           \
    OPERATION(xor_##suffix, T, 0, a ^ b, ambi_atomic_xor, a == 0)

#define REAL(suffix, T)                                                                                   \
    OPERATION(add_##suffix, T, -(T)0, a + b, ambi_atomic_add, a == 0 && signbit(a))                       \
    OPERATION(min_##suffix, T, (T)NAN, ambi_min(a, b), ambi_atomic_min, isnan(a))                         \
    OPERATION(max_##suffix, T, (T)NAN, ambi_max(a, b), ambi_atomic_max, isnan(a))

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

ORDERED(i32, int32_t, INT32_MIN, INT32_MAX)
ORDERED(i64, int64_t, INT64_MIN, INT64_MAX)
UNSIGNED(u32, uint32_t, UINT32_MAX)
UNSIGNED(u64, uint64_t, UINT64_MAX)
REAL(f32, float)
REAL(f64, double)

#define ENTRY(name) \
    { clear_##name, combine_##name }
#define INTEGER_ROW(order, bits)                                                                        \
    {                                                                                                   \
        ENTRY(add_##bits), ENTRY(min_##order), ENTRY(max_##order), ENTRY(or_##bits), ENTRY(and_##bits), \
            ENTRY(xor_##bits)                                                                           \
    }

/* By ambi_number_type and ambi_scatter_operation. */
static const operation operations[][AMBI_SCATTER_XOR + 1] = {INTEGER_ROW(i32, u32),
                                                             INTEGER_ROW(u32, u32),
                                                             INTEGER_ROW(i64, u64),
                                                             INTEGER_ROW(u64, u64),
                                                             {ENTRY(add_f32), ENTRY(min_f32), ENTRY(max_f32)},
                                                             {ENTRY(add_f64), ENTRY(min_f64), ENTRY(max_f64)}};

static const operation *operation_of(const copied_array *array) {
    return &operations[array->fact->type][array->fact->operation];
}

/* Fresh pages would cost more than the copies save, so the last launch's memory is kept. */
static _Atomic(ambi_allocation *) kept;

static void release(ambi_allocation *memory) {
    if (memory) ambi_openmp_free(NULL, memory);
    free(memory);
}

ambi_status ambi_openmp_trim(ambi_backend_device *device) {
    (void)device;
    release(ambi_sanitizer_acquire(atomic_exchange(&kept, NULL)));
    return AMBI_OK;
}

static ambi_allocation *take_memory(size_t bytes) {
    ambi_allocation *memory = ambi_sanitizer_acquire(atomic_exchange(&kept, NULL));
    if (memory && memory->bytes >= bytes) return memory;
    release(memory);
    memory = bytes <= ambi_openmp_total_memory() / MEMORY_SHARE ? calloc(1, sizeof *memory) : NULL;
    if (memory) memory->bytes = bytes;
    if (memory && ambi_openmp_try_alloc(memory)) return memory;
    free(memory);
    return NULL;
}

/* Runs a few units on the arrays themselves, and returns whether each that was a guess has changed. */
static bool confirm_guesses(const private_copies *self, ambi_job *job, int64_t *first) {
    char *before = self->memory->pointer;
    unsigned guesses = 0;
    for (int a = 0; a < self->array_count; a++) {
        const copied_array *array = &self->arrays[a];
        if (array->extent.is_guess) memcpy(before + array->place, array->extent.start, array->extent.bytes);
        guesses |= (unsigned)array->extent.is_guess << a;
    }
    for (int64_t units = FEWEST_ITEMS / 4 / job->unit_items + 1; guesses && units < job->units - *first; units *= 8) {
        job->run(job, *first, *first + units);
        *first += units;
        for (int a = 0; a < self->array_count; a++) {
            const copied_array *array = &self->arrays[a];
            if (guesses >> a & 1 && memcmp(before + array->place, array->extent.start, array->extent.bytes) != 0)
                guesses &= ~(1U << a);
        }
        if (units > job->units / TRIED_SHARE) break;
    }
    return !guesses;
}

static void keep_memory(private_copies *self) {
    ambi_sanitizer_release(self->memory);
    release(ambi_sanitizer_acquire(atomic_exchange(&kept, self->memory)));
}

static int count_atomic_arrays(const ambi_facts *facts) {
    int arrays = 0;
    for (uint32_t p = 0; p < facts->pointer_count; p++) arrays += (facts->pointers[p].use & AMBI_USE_ATOMIC) != 0;
    return arrays;
}

bool ambi_openmp_atomics_are_local(const ambi_launch *launch) {
    const uint32_t flags = launch->facts->flags;
    const uint32_t unaccounted = AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES | AMBI_FACT_MIXES_POINTERS;
    return flags & AMBI_FACT_ATOMICS && !(flags & unaccounted) && !count_atomic_arrays(launch->facts) &&
           launch->kernel->set_private;
}

/* The most bytes of copies that a thread's share of the launch repays. */
static uint64_t bytes_repaid(const ambi_launch *launch, int threads, double seconds) {
    const ambi_facts *facts = launch->facts;
    const double items = (double)launch->span.count, each = (double)BYTES_AN_ITEM + facts->cost / 2.0;
    double bytes = items * each / threads;
    if (facts->flags & AMBI_FACT_UNBOUNDED)
        bytes = ambi_max(bytes, seconds > 0 ? seconds * bytes_a_second / threads
                                            : ambi_min(bytes * unknown_trips, untimed_bytes));
    else if (items * each < (double)(FEWEST_ITEMS * BYTES_AN_ITEM))
        return 0;
    return (uint64_t)ambi_min(bytes, (double)(SIZE_MAX / 4) / threads);
}

/* A copy is aligned as its array is. Each thread's are a multiple of AMBI_ALIGNMENT, so they share no cache line. */
bool ambi_openmp_copies_take(private_copies *self, ambi_job *job, int64_t *first, int threads, double seconds) {
    const ambi_launch *launch = job->launch;
    const ambi_scatter_fact *fact = launch->facts->scatters;
    const uint64_t repaid = fact ? bytes_repaid(launch, threads, seconds) : 0;
    if (!repaid) return false;

    *self = (private_copies){.launch = launch};
    for (int s = 0; fact && s < AMBI_MAX_SCATTERS; fact = fact->next, s++) {
        ambi_extent extent = launch->scatter_extents[s];
        size_t place = self->stride + (uintptr_t)extent.start % AMBI_ALIGNMENT;
        if (!extent.bytes || place + extent.bytes > repaid) {
            ambi_openmp_services->note_reason(
                launch->kernel, "no private copies: %s has no allocation to itself that is small beside the range",
                launch->facts->pointers[fact->pointer].name);
            continue;
        }
        self->arrays[self->array_count++] = (copied_array){fact, extent, place};
        self->stride = (place + extent.bytes) / AMBI_ALIGNMENT * AMBI_ALIGNMENT + AMBI_ALIGNMENT;
    }
    self->needs_no_atomics = count_atomic_arrays(launch->facts) == self->array_count && launch->kernel->set_private;
    if (!self->array_count || !(self->memory = take_memory(self->stride * (size_t)threads))) return false;
    if (confirm_guesses(self, job, first)) return true;
    ambi_openmp_services->note_reason(
        launch->kernel,
        "no private copies: a pointer does not start its allocation, which the first items left as it was");
    keep_memory(self);
    return false;
}

void ambi_openmp_copies_open(private_copies *self, int thread, int threads, void *arguments) {
    const ambi_launch *launch = self->launch;
    char *own = (char *)self->memory->pointer + (size_t)thread * self->stride;
    if (thread == 0) self->threads = threads;
    memcpy(arguments, launch->arguments, launch->kernel->arguments_size);
    for (const copied_array *array = self->arrays; array < self->arrays + self->array_count; array++) {
        const ambi_pointer_fact *fact = &launch->facts->pointers[array->fact->pointer];
        char *argument = (char *)arguments + launch->kernel->parameters[fact->parameter].offset + fact->offset;
        char *pointer = NULL;
        operation_of(array)->clear(own + array->place, array->extent.bytes / array->fact->size);
        memcpy((void *)&pointer, argument, sizeof pointer);
        pointer = own + array->place + (pointer - (char *)array->extent.start);
        memcpy(argument, (const void *)&pointer, sizeof pointer);
    }
    if (self->needs_no_atomics) launch->kernel->set_private(1);
}

void ambi_openmp_copies_close(const private_copies *self) {
    if (self->needs_no_atomics) self->launch->kernel->set_private(0);
}

static void combine_share(void *context, int thread, int threads) {
    const private_copies *self = context;
    uint64_t modes = ambi_openmp_services->float_modes_enter();
    for (const copied_array *array = self->arrays; array < self->arrays + self->array_count; array++) {
        size_t size = array->fact->size, count = array->extent.bytes / size;
        size_t end = ambi_openmp_cut(count, thread + 1, threads);
        for (size_t first = ambi_openmp_cut(count, thread, threads); first < end; first += STRIP)
            operation_of(array)->combine((char *)array->extent.start + first * size,
                                         (const char *)self->memory->pointer + array->place + first * size,
                                         self->stride, self->threads, end - first < STRIP ? end - first : STRIP);
    }
    ambi_openmp_services->float_modes_leave(modes);
}

void ambi_openmp_copies_finish(private_copies *self) {
    ambi_openmp_team(self->stride * (size_t)self->threads < PARALLEL_BYTES ? 1 : self->threads, combine_share, self);
    keep_memory(self);
}

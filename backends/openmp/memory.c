/* Host memory as device memory: allocating it, and filling and copying it with all threads. */
#include "../box.h"
#include "openmp.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_ROOM = 64 }; /* A pointer that far before a mapping must not be the start of an allocation. */
enum { HUGE_PAGE = 2 << 20, LARGE = 2 * HUGE_PAGE, PARALLEL_BYTES = 512 << 10, PATTERN_BYTES = 16 << 10 };
enum { LINE_BYTES = 64 };

static size_t mapping_bytes(size_t bytes) { return bytes + 2 * (size_t)HUGE_PAGE; }

/* No page is touched here, so each lands near the thread that first fills or computes it. */
static void map_large(ambi_allocation *allocation) {
    char *mapping =
        mmap(NULL, mapping_bytes(allocation->bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return;
    /* Arrays that start alike within a huge page would fight over the same cache sets. */
    static atomic_uint count;
    size_t stagger = (size_t)(atomic_fetch_add(&count, 1) % 32) * 17 * AMBI_ALIGNMENT;
    char *pages = mapping + (HUGE_PAGE - (uintptr_t)mapping % HUGE_PAGE) % HUGE_PAGE;
    /* Whole pages only: a huge one for the tail would be mostly waste. */
    madvise(pages, (stagger + allocation->bytes) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    allocation->own = mapping;
    allocation->pointer = pages + stagger;
}

/* The system would grant more than a control group's limit, and kill the process for touching it. */
static bool exceeds_limit(size_t bytes) {
    const size_t total = ambi_openmp_total_memory();
    return bytes > total && total < (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

/* A byte to spare lets the core tell a pointer to the end from one to someone else's memory. */
bool ambi_openmp_try_alloc(ambi_allocation *allocation) {
    size_t bytes = allocation->bytes;
    if (bytes < LARGE) {
        const size_t room = (bytes < LEAST_ROOM ? LEAST_ROOM : bytes) + 1;
        if (posix_memalign(&allocation->pointer, AMBI_ALIGNMENT, room) != 0) allocation->pointer = NULL;
    } else if (!exceeds_limit(bytes)) {
        map_large(allocation);
    }
    allocation->capacity = bytes + 1;
    return allocation->pointer != NULL;
}

ambi_status ambi_openmp_alloc(ambi_backend_stream *stream, ambi_allocation *allocation) {
    (void)stream;
    if (ambi_openmp_try_alloc(allocation)) return AMBI_OK;
    ambi_openmp_trim(NULL);
    if (ambi_openmp_try_alloc(allocation)) return AMBI_OK;
    return ambi_openmp_services->fail(AMBI_ERROR_OUT_OF_MEMORY, 0,
                                      "no room for %zu bytes; the process may have %zu in all", allocation->bytes,
                                      ambi_openmp_total_memory());
}

void ambi_openmp_free(ambi_backend_stream *stream, const ambi_allocation *allocation) {
    (void)stream;
    if (allocation->own)
        munmap(allocation->own, mapping_bytes(allocation->bytes));
    else
        free(allocation->pointer);
}

typedef struct spread {
    void (*write)(const struct spread *job, char *to, size_t offset, size_t bytes);
    char *to;
    const char *from; /* The source, or one element. */
    size_t size, count;
} spread;

static void write_share(void *context, int thread, int threads) {
    const spread *job = context;
    size_t start = ambi_openmp_cut(job->count, thread, threads) * job->size;
    size_t end = ambi_openmp_cut(job->count, thread + 1, threads) * job->size;
    if (start < end) job->write(job, job->to + start, start, end - start);
}

static ambi_status write_all(spread job) {
    ambi_openmp_team(job.size * job.count < PARALLEL_BYTES ? 1 : ambi_openmp_threads(), write_share, &job);
    return AMBI_OK;
}

static void write_byte(const spread *job, char *to, size_t offset, size_t bytes) {
    (void)offset;
    memset(to, *job->from, bytes);
}

static void write_copy(const spread *job, char *to, size_t offset, size_t bytes) {
    memcpy(to, job->from + offset, bytes);
}

/* The pattern doubles until it is long enough to copy quickly, yet still in the nearest cache. */
static void write_elements(const spread *job, char *to, size_t offset, size_t bytes) {
    (void)offset;
    memcpy(to, job->from, job->size);
    for (size_t done = job->size, pattern = job->size; done < bytes;) {
        size_t piece = bytes - done < pattern ? bytes - done : pattern;
        memcpy(to + done, to, piece);
        done += piece;
        if (done <= PATTERN_BYTES) pattern = done;
    }
}

ambi_status ambi_openmp_fill(ambi_backend_stream *stream, void *to, unsigned char byte, size_t bytes) {
    (void)stream;
    return write_all((spread){write_byte, to, (const char *)&byte, 1, bytes});
}

ambi_status ambi_openmp_fill_value(ambi_backend_stream *stream, void *to, const void *value, size_t size,
                                   size_t count) {
    (void)stream;
    return write_all((spread){write_elements, to, value, size, count});
}

ambi_status ambi_openmp_copy(ambi_backend_stream *stream, void *to, const void *from, size_t bytes) {
    (void)stream;
    return write_all((spread){write_copy, to, from, 1, bytes});
}

/* Threads share the rows, or each row if it is long. */
static void copy_share(void *context, int thread, int threads) {
    ambi_box_copy box = *(const ambi_box_copy *)context;
    const size_t rows = box_rows(&box);
    if (box.row_bytes < PARALLEL_BYTES) {
        box_copy_on_host(&box, ambi_openmp_cut(rows, thread, threads), ambi_openmp_cut(rows, thread + 1, threads));
        return;
    }
    const size_t start = ambi_openmp_cut(box.row_bytes, thread, threads);
    box.to += start;
    box.from += start;
    box.row_bytes = ambi_openmp_cut(box.row_bytes, thread + 1, threads) - start;
    box_copy_on_host(&box, 0, rows);
}

/* However short a row is, it costs a line of the cache. */
ambi_status ambi_openmp_copy_box(ambi_backend_stream *stream, const ambi_box_copy *box) {
    (void)stream;
    ambi_box_copy job = *box;
    const bool is_small = box_bytes(box) < PARALLEL_BYTES && box_rows(box) < PARALLEL_BYTES / LINE_BYTES;
    ambi_openmp_team(is_small ? 1 : ambi_openmp_threads(), copy_share, &job);
    return AMBI_OK;
}

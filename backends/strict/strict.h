/* What the files of the strict backend share.
 *
 * Work runs at once, on the calling thread, under one lock. It still counts as unfinished until the program waits for
 * it, and it is against that fiction that streams and the host are checked. */
#ifndef AMBI_STRICT_H
#define AMBI_STRICT_H

#include <ambi/backend.h>

#include <sys/mman.h>
#include <sys/types.h>

enum { READ_WRITE = PROT_READ | PROT_WRITE };

/* A call of the user's. */
typedef struct action {
    const char *call;
    const char *kernel; /* Null but for a launch. */
    ambi_site site;
} action;

typedef struct extent {
    unsigned char *start, *end;
} extent;

static inline extent extent_at(const void *start, size_t bytes) {
    return (extent){(unsigned char *)start, (unsigned char *)start + bytes};
}
static inline size_t size_of(extent e) { return (size_t)(e.end - e.start); }
static inline bool overlap(extent a, extent b) { return a.start < b.end && b.start < a.end; }
static inline bool holds(extent e, const unsigned char *at) { return e.start <= at && at < e.end; }

/* An allocation. From the outside in: guard pages, a margin of known bytes, the data. */
typedef struct block {
    extent reserved, pages, data;
    ambi_memory_kind kind;
    bool read_only; /* An AMBI_IN mapping, once it is filled. */
    bool freed;
    uint64_t margin; /* The pattern. */
    pid_t process;
    action made, last, last_launch; /* `last` is the latest use, or the free. */
    struct touch *touches;
    size_t use; /* Its place among the running launch's uses, plus 1; else 0. */
    struct block *next, **link;
    char file[]; /* Of `made`: a leak may outlive the library that made it. */
} block;

static inline bool host_may_touch(const block *b) {
    return b->kind == AMBI_MEMORY_PINNED || b->kind == AMBI_MEMORY_MANAGED;
}

/* A piece of work's place in its stream. */
typedef struct moment {
    size_t stream;
    uint64_t tick;
} moment;

/* What unfinished work does to a block. */
typedef struct touch {
    extent where;
    uint32_t how;        /* AMBI_USE_READ, _WRITE or _ATOMIC; 0 if all that is known is that it may touch the block. */
    unsigned char *bits; /* One for each byte of `where` that is touched. Null if all are. */
    moment when;
    action by;
    struct touch *next;
} touch;

/* ---- device.c ---- */

extern const ambi_services *ambi_strict_services;
extern action ambi_strict_now; /* The call that holds the lock. */

/* Every slot is bracketed by these. The second returns its argument. */
void ambi_strict_enter(void);
ambi_status ambi_strict_leave(ambi_status status);
ambi_status ambi_strict_leave_unescorted(ambi_status status); /* For where the host is unlikely to want a result. */
bool ambi_strict_entered(void);                               /* By this thread. */
ambi_status ambi_strict_no_memory(void);

/* ---- report.c: a report is a headline, any notes, and a stop ---- */

void ambi_strict_report(const char *mistake, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ambi_strict_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ambi_strict_note_action(const char *lead, const action *what);
_Noreturn void ambi_strict_stop(const block *about, const char *advice); /* Either may be null. */
/* `who` touches `at`, which is in a freed block or outside a live one's data. `verb` is "reads" or the like. */
_Noreturn void ambi_strict_stop_stray(const char *who, const char *verb, const block *b, const unsigned char *at);
void ambi_strict_list_leaks(void);
void ambi_strict_refused(ambi_backend_stream *stream, const ambi_error *error, const void *pointer);

/* ---- bytes.c ---- */

/* A NaN as float and as double, and an unlikely integer. */
#define POISON UINT64_C(0xfffa5a5bfffa5a5b)

/* Patterns repeat every 8 bytes of address. The second gives the first byte that differs, or null. */
void ambi_strict_paint(extent where, uint64_t pattern);
unsigned char *ambi_strict_blemish(extent where, uint64_t pattern);
uint64_t ambi_strict_digest(uint64_t seed, const void *data, size_t bytes);

/* ---- memory.c ---- */

extern size_t ambi_strict_page;

void ambi_strict_memory_start(void);
size_t ambi_strict_total_memory(void);
void ambi_strict_prefer_huge_pages(extent where);
ambi_status ambi_strict_device_memory(ambi_backend_device *device, size_t *free_bytes);
ambi_status ambi_strict_alloc(ambi_backend_stream *stream, ambi_allocation *allocation);
void ambi_strict_free(ambi_backend_stream *stream, const ambi_allocation *allocation);

block *ambi_strict_find(const void *at);      /* Guard pages and recently freed blocks count. */
block *ambi_strict_live(bool host_may_touch); /* One of two lists, the newest first. */
void ambi_strict_check_margins(const block *b, const char *who);

/* A block is at rest, or has a protection for all threads. */
void ambi_strict_protect(const block *b, int protection);
void ambi_strict_rest(const block *b);
/* The cheapest way to let this thread read and write a block at rest, perhaps with all the others, and to undo that. */
void ambi_strict_open(const block *b);
void ambi_strict_close(const block *b);

/* ---- stream.c ---- */

ambi_status ambi_strict_stream_create(ambi_backend_device *device, ambi_backend_stream **stream);
void ambi_strict_stream_destroy(ambi_backend_stream *stream);
ambi_status ambi_strict_stream_sync(ambi_backend_stream *stream);
ambi_status ambi_strict_stream_poll(ambi_backend_stream *stream, bool *done);
ambi_status ambi_strict_device_sync(ambi_backend_device *device);
ambi_status ambi_strict_event_create(ambi_backend_device *device, ambi_backend_event **event);
void ambi_strict_event_destroy(ambi_backend_event *event);
ambi_status ambi_strict_event_record(ambi_backend_stream *stream, ambi_backend_event *event);
ambi_status ambi_strict_event_wait(ambi_backend_stream *stream, ambi_backend_event *event);
ambi_status ambi_strict_event_sync(ambi_backend_event *event);
ambi_status ambi_strict_event_poll(ambi_backend_event *event, bool *done);
ambi_status ambi_strict_event_elapsed(ambi_backend_event *start, ambi_backend_event *stop, double *seconds);

moment ambi_strict_issue(ambi_backend_stream *stream); /* Starts a piece of work. */
void ambi_strict_finish(ambi_backend_stream *stream);  /* The host has waited for it. */
bool ambi_strict_finished(moment when);
bool ambi_strict_precedes(moment when, const ambi_backend_stream *stream);
bool ambi_strict_many_streams(void);

/* ---- touches.c ---- */

/* Stops at a clash with another stream. Otherwise it remembers the touch, and takes its `bits`, if `lasting`. */
void ambi_strict_touch(ambi_backend_stream *stream, block *b, touch made, bool lasting);
/* For a free: stops if another stream may still use the block. */
void ambi_strict_forget_touches(const ambi_backend_stream *stream, block *b);
_Noreturn void ambi_strict_stop_unordered(const block *b, const action *earlier, bool it_writes, bool we_write);

/* ---- loans.c: host memory that unfinished work, or a mapping, owns ---- */

void ambi_strict_lend(extent where, bool written, moment until);
void ambi_strict_lend_mapped(extent where, bool written, const block *mapping);
/* Lets the call in progress use that memory: loans are checked, and lifted until it leaves. */
void ambi_strict_borrow(extent where);
void ambi_strict_check_loans(const ambi_backend_stream *stream, extent where, bool written);
void ambi_strict_end_loans(const block *freed); /* With null, those of finished work. */
void ambi_strict_guard_loans(void);
void ambi_strict_abandon_loans(void);
void ambi_strict_check_host_fault(const unsigned char *at); /* Stops if a loan explains it. */
/* Lists the bytes that the device writes on pages that it shares with the host, and returns how many pieces. */
size_t ambi_strict_poisoned_edges(extent *edges, size_t most);

/* ---- escort.c ---- */

/* The first is the last thing that a slot does. The escort ends by itself, or at the second. */
void ambi_strict_escort_begin(void);
void ambi_strict_escort_end(void);

/* ---- transfer.c, launch.c and fault.c ---- */

ambi_status ambi_strict_fill(ambi_backend_stream *stream, void *to, unsigned char byte, size_t bytes);
ambi_status ambi_strict_fill_value(ambi_backend_stream *stream, void *to, const void *value, size_t size, size_t count);
ambi_status ambi_strict_copy(ambi_backend_stream *stream, void *to, const void *from, size_t bytes);
ambi_status ambi_strict_move(ambi_backend_stream *stream, void *to, const void *from, size_t bytes, bool blocking);
/* Checks that the call in progress may read or write exactly these bytes. Returns their block, or null for the host's
 * ordinary memory. Unless `lasting`, the call is done with them when it returns. */
block *ambi_strict_claim(ambi_backend_stream *stream, moment when, extent where, bool written, bool lasting);
_Noreturn void ambi_strict_stop_read_only(const block *b);

ambi_status ambi_strict_launch(ambi_backend_stream *stream, const ambi_launch *launch);

void ambi_strict_catch_faults(void);
/* From a signal handler. Stops if the access is a mistake; else says whether it may be tried again. */
bool ambi_strict_host_fault(unsigned char *at, void *return_address);
void ambi_strict_note_stack(void); /* Only if the host has faulted. */

#endif

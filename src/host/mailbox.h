/* Where a team of threads reads a launch. Each cache line that one core has just written takes the others a few hundred
 * nanoseconds to fetch, and it as long to get back, which a short launch notices. So a mailbox shares no line with
 * anything else, and its job is written only where it differs from the last. */
#ifndef AMBI_HOST_MAILBOX_H
#define AMBI_HOST_MAILBOX_H

#include <ambi/backend.h>

#include <stdatomic.h>

enum { CACHE_LINE = 64, LINE_PAIR = 2 * CACHE_LINE /* Processors fetch both. */, MAILBOX_BYTES = 4 * LINE_PAIR };

typedef struct mailbox {
    _Alignas(LINE_PAIR) atomic_bool is_taken;
    _Alignas(LINE_PAIR) char job[2 * LINE_PAIR];
    char arguments[MAILBOX_BYTES];
} mailbox;

/* The kernel's mailbox, with a copy of the launch's arguments. Null if they do not fit, or it is in use. */
mailbox *ambi_mailbox_take(const ambi_launch *launch);
/* `bytes` is a multiple of CACHE_LINE. */
void ambi_mailbox_post(mailbox *self, const void *job, size_t bytes);
void ambi_mailbox_give_back(mailbox *self);

#endif

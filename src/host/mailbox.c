/* Kernels share a fixed number of mailboxes. Two that meet in one only lose some speed. */
#include "mailbox.h"

#include "process/sanitizer.h"

#include <string.h>

enum { MAILBOXES = 251 }; /* A prime, since the kernels' addresses are multiples of 16. */

static mailbox mailboxes[MAILBOXES];

/* The arguments are not compared, since their padding is not initialised. */
mailbox *ambi_mailbox_take(const ambi_launch *launch) {
    const ambi_kernel *kernel = launch->kernel;
    mailbox *self = &mailboxes[(uintptr_t)kernel % MAILBOXES];
    if (kernel->arguments_size > sizeof self->arguments || kernel->arguments_alignment > LINE_PAIR ||
        atomic_exchange_explicit(&self->is_taken, true, memory_order_acquire))
        return NULL;
    if (__tsan_acquire) __tsan_acquire(self); /* The helper's test for null misleads clang's analyzer. */
    memcpy(self->arguments, launch->arguments, kernel->arguments_size);
    return self;
}

void ambi_mailbox_post(mailbox *self, const void *job, size_t bytes) {
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        if (memcmp(self->job + at, (const char *)job + at, CACHE_LINE) != 0)
            memcpy(self->job + at, (const char *)job + at, CACHE_LINE);
}

void ambi_mailbox_give_back(mailbox *self) {
    ambi_sanitizer_release(self);
    atomic_store_explicit(&self->is_taken, false, memory_order_release);
}

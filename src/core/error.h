/* A failure's way from the function that words it to the user's handler. */
#ifndef AMBI_CORE_ERROR_H
#define AMBI_CORE_ERROR_H

#include <ambi/error.h>

enum { MESSAGE_BYTES = 2048 };

typedef struct failure {
    ambi_status status;
    int native;
    bool published; /* It has been some thread's last error, and its message names the call. */
    bool known;     /* The handler has heard of it, or of its cause. */
    bool printed;
    bool blames_pointer;
    const void *pointer;
    ambi_site site;
    char message[MESSAGE_BYTES];
} failure;

/* Names the public call that this thread is in, for messages. */
void ambi_call_begin(const char *name);
const char *ambi_call_name(void);
ambi_site ambi_call_site(void);    /* Its file name lasts for the process. */
ambi_site ambi_passing_site(void); /* The same with the caller's own name, which lasts only for the call. */

/* These set the thread's pending failure and return its status. Nobody hears of it until ambi_report. */
ambi_status ambi_fail(ambi_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
ambi_status ambi_fail_native(ambi_status status, int native, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
ambi_status ambi_fail_pointer(const void *pointer, const char *format, ...) __attribute__((format(printf, 2, 3)));
ambi_status ambi_fail_host_memory(void);
ambi_status ambi_fail_again(const failure *earlier);
void ambi_fail_append(const char *format, ...) __attribute__((format(printf, 1, 2)));

failure *ambi_pending(void);

/* Reporting has two steps, between which a stream is marked. The first puts the call's name into the pending failure,
 * and makes it the last error. The second runs the handler, if the first said to. */
bool ambi_error_publish(void);
void ambi_error_handle(void);

/* The pending failure stays unreported, and a check must not take the last error for it. */
void ambi_error_drop(void);

/* Both steps, unless `status` is AMBI_OK. Returns `status`. Call it with no lock held. */
static inline ambi_status ambi_report(ambi_status status) {
    if (status != AMBI_OK && ambi_error_publish()) ambi_error_handle();
    return status;
}

void ambi_verbose(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ambi_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

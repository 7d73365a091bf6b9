/* Failures: what a call returns, how to learn more, and what happens next.
 *
 * A stream keeps the first error of its work as a sticky error, called its mark. A marked stream skips later work and
 * returns that error, until ambi_clear_error. So it is enough to check the calls that bring results to the host. */
#ifndef AMBI_ERROR_H
#define AMBI_ERROR_H

#include <ambi/base.h>

AMBI_BEGIN_DECLARATIONS_

typedef enum ambi_status {
    AMBI_OK = 0,
    AMBI_ERROR_ARGUMENT = 1, /* A value that the call does not take. */
    AMBI_ERROR_POINTER = 2,  /* Null, the wrong kind of memory, another device's, an overrun or an overlap. */
    AMBI_ERROR_OUT_OF_MEMORY = 3,
    AMBI_ERROR_NO_DEVICE = 4,    /* The device is missing or cannot be used. */
    AMBI_ERROR_NOT_BUILT = 5,    /* The backend exists, but not in this installation. */
    AMBI_ERROR_REFUSED = 6,      /* The kernel is outside the kernel language. */
    AMBI_ERROR_COMPILE = 7,      /* An accepted kernel could not be compiled for the device. */
    AMBI_ERROR_DRIVER = 8,       /* The driver failed; see `native`. */
    AMBI_ERROR_DEVICE_LOST = 9,  /* A fault ended the device for this process. */
    AMBI_ERROR_RECORDING = 10,   /* The call cannot be made while the stream records, or needs it to. */
    AMBI_ERROR_ENVIRONMENT = 11, /* A malformed AMBI_ variable. */
    AMBI_ERROR_UNSUPPORTED = 12  /* The device cannot do this. */
} ambi_status;

/* Owned by the library, and may grow at its end. */
typedef struct ambi_error {
    ambi_status status;
    int native;          /* The driver's code, or 0. */
    const char *message; /* Never null. */
    const char *file;    /* Of the user's call. Never null; empty if unknown. */
    int line;
} ambi_error;

/* This thread's last failure, valid until its next one. Before the first, `status` is AMBI_OK. */
AMBI_API const ambi_error *ambi_last_error(void);

/* "AMBI_ERROR_POINTER" and so on. Never null. */
AMBI_API const char *ambi_status_name(ambi_status status);

/* Called once for each failure, on the failing thread, with no lock held. Skipped work does not call it again. */
typedef void ambi_error_handler(const ambi_error *error, void *context);

/* For the whole process. Null restores the default, which obeys AMBI_ON_ERROR. */
AMBI_API void ambi_set_error_handler(ambi_error_handler *handler, void *context);

/* Removes the stream's mark. Fails once the device is lost. */
AMBI_API ambi_status ambi_clear_error(ambi_stream *stream);

AMBI_API void ambi_check_(ambi_status status);
AMBI_API ambi_status ambi_null_outcome_(void);

AMBI_END_DECLARATIONS_

#ifndef __clang__
#pragma GCC system_header /* Keeps gcc's messages short. */
#endif

#define ambi_clear_error(...) AMBI_HERE_(ambi_clear_error(__VA_ARGS__))

/* Both take a call that returns a status or a pointer. AMBI_CHECK exits with status 1 if it fails; AMBI_TRY returns the
 * status from the function that it stands in. */
#define AMBI_CHECK(...) AMBI_HERE_(ambi_check_(AMBI_OUTCOME_((__VA_ARGS__))))
#define AMBI_TRY(...)                       \
    do {                                    \
        AMBI_RETURN_FAILURE_((__VA_ARGS__)) \
    } while (0)

/* Before gcc 12, a pragma in a macro's argument, as in ambi_for_each, moves ahead of the next macro that it is handed
 * to. So that macro must start a statement. */
#define AMBI_RETURN_FAILURE_(result)                       \
    const ambi_status ambi_tried_ = AMBI_OUTCOME_(result); \
    if (ambi_tried_ != AMBI_OK) return ambi_tried_;

static __inline__ __attribute__((__unused__)) ambi_status ambi_pointer_outcome_(const volatile void *ambi_result) {
    if (ambi_result) return AMBI_OK;
    const ambi_status ambi_why = ambi_null_outcome_();
    if (ambi_why == AMBI_OK) __builtin_unreachable(); /* So that analysers see that null is a failure. */
    return ambi_why;
}

static __inline__ __attribute__((__unused__)) ambi_status ambi_status_outcome_(ambi_status ambi_result) {
    return ambi_result;
}

#ifdef __cplusplus
static inline ambi_status ambi_status_outcome_(const volatile void *ambi_result) {
    return ambi_pointer_outcome_(ambi_result);
}
#define AMBI_OUTCOME_(result) ambi_status_outcome_ result
#else
/* The class of a pointer type is 5. The constant AMBI_OK is an int, so _Generic would not do. */
#define AMBI_OUTCOME_(result) \
    __builtin_choose_expr(__builtin_classify_type result == 5, ambi_pointer_outcome_, ambi_status_outcome_) result
#endif

#endif

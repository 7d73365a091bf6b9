/* What every header builds on: the version, the handles, and how a call learns its caller's line. */
#ifndef AMBI_BASE_H
#define AMBI_BASE_H

#include <ambi/detail/counter.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AMBI_VERSION_MAJOR 1
#define AMBI_VERSION_MINOR 1
#define AMBI_VERSION_PATCH 0

#define AMBI_API __attribute__((__visibility__("default")))

#ifdef __cplusplus
#define AMBI_BEGIN_DECLARATIONS_ extern "C" {
#define AMBI_END_DECLARATIONS_ }
#else
#define AMBI_BEGIN_DECLARATIONS_
#define AMBI_END_DECLARATIONS_
#endif

AMBI_BEGIN_DECLARATIONS_

typedef struct ambi_device ambi_device;
typedef struct ambi_stream ambi_stream;

/* The release of the library that is loaded, as in "1.1.0". */
AMBI_API const char *ambi_version(void);

/* A place in the user's source. */
typedef struct ambi_site {
    const char *file; /* Null if unknown. */
    int line;
} ambi_site;

/* Sets the place that this thread's calls are charged to, and returns the one before, which ambi_site_leave restores.
 * Each call is also a macro that does this. Bindings for other languages may too. `file` must stay valid until then. */
AMBI_API ambi_site ambi_site_enter(const char *file, int line);
AMBI_API void ambi_site_leave(const ambi_site *before);

AMBI_END_DECLARATIONS_

#ifndef __clang__
#pragma GCC system_header /* Keeps gcc's messages short. */
#endif

#define AMBI_PASTE_(a, b) a##b
#define AMBI_JOIN_(a, b) AMBI_PASTE_(a, b)

/* Under clang, __LINE__ is the last line of a macro call that spans several. */
#ifdef __clang__
#define AMBI_LINE_ __builtin_LINE()
#else
#define AMBI_LINE_ __LINE__
#endif

/* The library's own calls are charged to the user's call that made them. */
#ifdef AMBI_LIBRARY_
#define AMBI_SITE_ (void)0
#define AMBI_HERE_(call) call
#elif defined(__cplusplus)
/* C++ may call from an initialiser outside any function, where a statement expression is not allowed. */
struct ambi_site_scope_ {
    ambi_site before;
    ~ambi_site_scope_() { ambi_site_leave(&before); }
};
#define AMBI_HERE_(call) ((void)ambi_site_scope_{ambi_site_enter(__FILE__, AMBI_LINE_)}, call)
#else
#define AMBI_SITE_                                                                                                    \
    const ambi_site AMBI_JOIN_(ambi_site_, AMBI_COUNTER_) __attribute__((__cleanup__(ambi_site_leave), __unused__)) = \
        ambi_site_enter(__FILE__, AMBI_LINE_)
#define AMBI_HERE_(call) \
    __extension__({      \
        AMBI_SITE_;      \
        call;            \
    })
#endif

#endif

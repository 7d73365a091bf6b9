/* While every array that a launch updates atomically is a thread's private copy, its atomic operations are plain ones.
 *
 * Each file has its own record of that, which the backend sets through a kernel's descriptor, so that a program needs
 * no thread-local symbol of the library's. */
#ifndef AMBI_DETAIL_PRIVATE_COPIES_H
#define AMBI_DETAIL_PRIVATE_COPIES_H

static __attribute__((__unused__)) __thread int ambi_private_;

static __inline__ __attribute__((__unused__)) void ambi_set_private_(int ambi_value) { ambi_private_ = ambi_value; }

/* The record changes only between the backend's calls of a loop, and is 0 wherever else this file's code runs. So no
 * function sees it change, and `const` lets the compiler ask once, before a loop. */
static __attribute__((__unused__, __const__, __noinline__)) int ambi_is_private_(void) { return ambi_private_; }

/* In a function of ambi_p and ambi_v: stores `next`, an expression of ambi_old and ambi_v. The accesses stay volatile,
 * as neighbouring iterations may have one address, whatever an inner loop tells the vectoriser. */
#define AMBI_IF_PRIVATE_(T, next)   \
    if (ambi_is_private_()) {       \
        const T ambi_old = *ambi_p; \
        *ambi_p = next;             \
        return ambi_old;            \
    }

#endif

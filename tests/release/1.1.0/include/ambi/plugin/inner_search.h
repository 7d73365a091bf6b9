/* A search for a race between the iterations of an inner loop. Plug-ins include ambi/backend.h.
 *
 * The core interprets iterations of the kernel, each by itself and as if it came first, and changes no memory. So what
 * it finds is certain. It leaves an iteration at a read that fails, at a rare function, or when the steps run out. */
#ifndef AMBI_PLUGIN_INNER_SEARCH_H
#define AMBI_PLUGIN_INNER_SEARCH_H

#include <ambi/base.h>

typedef struct ambi_inner_search {
    uint32_t size; /* sizeof(ambi_inner_search) */
    int64_t steps; /* The search takes about one for each operator that it runs. */
    /* Gives the next iteration's indices, with the innermost at [2], or returns false. */
    bool (*next)(struct ambi_inner_search *search, int64_t *indices);
    /* Copies bytes of the launch's memory, or returns false if the kernel may not touch them. */
    bool (*read)(struct ambi_inner_search *search, void *to, const void *from, size_t bytes);

    /* Set if a race is found, in the iteration that `next` gave last: the later access, and both of them in words. */
    ambi_site site;
    char race[384];
} ambi_inner_search;

#endif

/* When a loop that was told that its iterations are independent is right, and when it is needed. */
#ifndef AMBI_HOST_INDEPENDENCE_H
#define AMBI_HOST_INDEPENDENCE_H

#include <ambi/backend.h>

/* Both are for launches that are `disjoint`. */
bool ambi_host_is_independent(const ambi_kernel *kernel, const ambi_facts *facts);
bool ambi_host_has_many_streams(const ambi_facts *facts);

#endif

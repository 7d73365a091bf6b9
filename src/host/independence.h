/* When a loop that was told that its iterations are independent is right, and when it is needed. */
#ifndef AMBI_HOST_INDEPENDENCE_H
#define AMBI_HOST_INDEPENDENCE_H

#include <ambi/backend.h>

/* For launches that are `disjoint`, or for those that are not. */
bool ambi_host_is_independent(const ambi_kernel *kernel, const ambi_facts *facts, bool disjoint);
/* Whether `restrict` leaves more pairs of accesses within an array than a compiler checks. */
bool ambi_host_has_many_streams(const ambi_facts *facts);

#endif

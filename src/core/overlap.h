/* What backends may assume of the memory that a launch touches. */
#ifndef AMBI_CORE_OVERLAP_H
#define AMBI_CORE_OVERLAP_H

#include "stream.h"

enum { MAX_POINTERS = AMBI_MAX_PARAMETER_BYTES / sizeof(void *) };

/* Sets the launch's `disjoint` and `scatter_extents`, from a reach for each of its facts' pointers. Widens
 * those that prove too short. */
void ambi_find_overlap(ambi_launch *launch, reach *reaches);

#endif

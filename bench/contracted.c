/* ambi's side of the row that allows multiply-add contraction. */
#define AMBI_FP_CONTRACT
#include "bodies.h"

void ours_bodies_contracted(void) { ambi_for_each(NULL, BODIES, attract, BODIES, w.x, w.out); }

/* Heat flow in a box with cold walls, cut across z into a slab for each MPI rank.
 *
 * Points are h = 1 / (side - 1) apart, and a step lasts h^2 / 8. Nothing here checks for failure: the program's error
 * handler must end the job. */
#ifndef HEAT_SLAB_H
#define HEAT_SLAB_H

#include <ambi.h>

/* A larger plane has more points than an MPI count holds. */
enum { SLAB_MAX_SIDE = 46340 };

typedef struct slab {
    int side, depth;   /* The box has side x side x depth points, walls included. */
    int first, planes; /* This rank computes the planes from z = first on. */
    int below, above;  /* Ranks, or MPI_PROC_NULL at a wall. */
    /* On the device: planes 1 to `planes` are this rank's, and the two around them are halos or walls. */
    double *now, *next;
    double *sine_xy, *sine_z; /* The first field is sine_xy[x] sine_xy[y] sine_z[z]. */
    double *staging;          /* Four pinned planes, or null if MPI takes the device's pointers. */
    ambi_stream *halo_stream;
} slab;

/* The same on every rank, and for any number of ranks. */
typedef struct slab_summary {
    uint64_t checksum; /* Of every point's bits and place. */
    double error;      /* The greatest distance from the analytic solution. */
} slab_summary;

/* All ranks make each call together. There are depth - 2 planes to share, and every rank needs one. */
slab slab_create(int side, int depth, bool staged);
void slab_destroy(const slab *s);

void slab_exchange(const slab *s); /* Brings the halos of `now` up to date. */
void slab_compute(const slab *s);  /* Computes `next` from `now`, exchanging halos meanwhile. */
void slab_step(slab *s);           /* The same, and then `next` becomes `now`. */

slab_summary slab_summarise(const slab *s, int steps);

#endif

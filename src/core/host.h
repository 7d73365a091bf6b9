/* Running a launch on the host's processors, for any backend that does. */
#ifndef AMBI_CORE_HOST_H
#define AMBI_CORE_HOST_H

#include <ambi/backend.h>

/* The widest of the kernel's vectorised loops that this processor has and that keeps the bits; or null. */
ambi_loop *ambi_host_vector_loop(const ambi_kernel *kernel);

/* That loop if it is right for this launch, else the stepwise one. */
ambi_loop *ambi_host_loop(const ambi_launch *launch, ambi_loop *vector_loop);

ambi_status ambi_host_run(const ambi_launch *launch, void (*share)(ambi_job *job), int64_t units);

#endif

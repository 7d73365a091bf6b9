/* Working beside CUDA code and libraries. This header needs no CUDA header, and libambi no CUDA library.
 *
 * ambi uses each GPU's primary context, as the CUDA runtime does, and leaves the caller's current context as it was. */
#ifndef AMBI_CUDA_H
#define AMBI_CUDA_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

/* Whether there is a GPU that nothing is known against. Makes no context, and reports no error. */
AMBI_API bool ambi_cuda_available(void);

/* Whether ambi has initialised any GPU. Does not even load the driver. */
AMBI_API bool ambi_cuda_initialized(void);

/* Initialises the GPU that the selector "cuda" names. */
AMBI_API ambi_status ambi_cuda_initialize(void);

struct CUstream_st; /* What cudaStream_t and CUstream point to. */

/* Fails on another backend's stream, and on one that is recording. */
AMBI_API ambi_status ambi_cuda_native_stream(ambi_stream *stream, struct CUstream_st **native);

/* A stream that puts its work on `native`, which stays the caller's and must outlive it. The null, legacy and
 * per-thread handles belong to the current context. Release it with ambi_stream_destroy. */
AMBI_API ambi_stream *ambi_cuda_wrap_stream(struct CUstream_st *native);

AMBI_API ambi_status ambi_cuda_report_(int code, const char *call, const char *name, const char *text);

AMBI_END_DECLARATIONS_

#define ambi_cuda_initialize(...) AMBI_HERE_(ambi_cuda_initialize(__VA_ARGS__))
#define ambi_cuda_native_stream(...) AMBI_HERE_(ambi_cuda_native_stream(__VA_ARGS__))
#define ambi_cuda_wrap_stream(...) AMBI_HERE_(ambi_cuda_wrap_stream(__VA_ARGS__))

/* Make one of your own calls to CUDA's runtime or driver, hand a failure to ambi's error handler, and give a status:
 *
 *     AMBI_CHECK(AMBI_CUDA_RUNTIME(cudaMemGetInfo(&unused, &total)));
 */
#define AMBI_CUDA_RUNTIME(...)                                                                          \
    __extension__({                                                                                     \
        const cudaError_t ambi_code_ = (__VA_ARGS__);                                                   \
        ambi_code_ == cudaSuccess                                                                       \
            ? AMBI_OK                                                                                   \
            : AMBI_HERE_(ambi_cuda_report_((int)ambi_code_, #__VA_ARGS__, cudaGetErrorName(ambi_code_), \
                                           cudaGetErrorString(ambi_code_)));                            \
    })

#define AMBI_CUDA_DRIVER(...)                                                                 \
    __extension__({                                                                           \
        const CUresult ambi_code_ = (__VA_ARGS__);                                            \
        const char *ambi_name_ = NULL, *ambi_text_ = NULL;                                    \
        if (ambi_code_ != CUDA_SUCCESS) {                                                     \
            (void)cuGetErrorName(ambi_code_, &ambi_name_);                                    \
            (void)cuGetErrorString(ambi_code_, &ambi_text_);                                  \
        }                                                                                     \
        AMBI_HERE_(ambi_cuda_report_((int)ambi_code_, #__VA_ARGS__, ambi_name_, ambi_text_)); \
    })

#endif

/* The CUDA driver, opened at run time. */
#ifndef AMBI_CUDA_DRIVER_H
#define AMBI_CUDA_DRIVER_H

#include "../gpu/vendor.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* Every call that the backend makes, less its "cu", with the version of the form that CUDA 12.0 has. */
/* clang-format off */
#define DRIVER_CALLS(X) \
    X(GetErrorName, 6000) X(GetErrorString, 6000) \
    X(DeviceGetCount, 2000) X(DeviceGet, 2000) X(DeviceGetName, 2000) X(DeviceGetUuid, 11040) X(DeviceGetPCIBusId, 4010) \
    X(DeviceGetAttribute, 2000) X(DeviceTotalMem, 3020) X(DeviceCanAccessPeer, 4000) X(DevicePrimaryCtxRetain, 7000) \
    X(CtxGetCurrent, 4000) X(CtxPushCurrent, 4000) X(CtxPopCurrent, 4000) X(CtxGetDevice, 2000) X(CtxSynchronize, 2000) \
    X(CtxGetId, 12000) X(CtxGetLimit, 3010) X(CtxSetLimit, 3010) X(CtxEnablePeerAccess, 4000) \
    X(StreamCreate, 2000) X(StreamDestroy, 4000) X(StreamSynchronize, 2000) X(StreamQuery, 2000) X(StreamGetCtx, 9020) \
    X(StreamWaitEvent, 3020) X(StreamIsCapturing, 10000) X(StreamGetCaptureInfo, 11030) \
    X(ThreadExchangeStreamCaptureMode, 10010) X(UserObjectCreate, 11030) X(GraphRetainUserObject, 11030) \
    X(EventCreate, 2000) X(EventDestroy, 4000) X(EventRecord, 2000) X(EventSynchronize, 2000) X(EventQuery, 2000) \
    X(EventElapsedTime, 2000) \
    X(MemGetInfo, 3020) X(MemAlloc, 3020) X(MemAllocManaged, 6000) X(MemFree, 3020) X(MemHostAlloc, 2020) X(MemFreeHost, 2000) \
    X(PointerGetAttributes, 7000) X(MemsetD8Async, 3020) X(MemcpyAsync, 4000) X(MemcpyPeerAsync, 4000) \
    X(Memcpy3DAsync, 3020) \
    X(ModuleLoadData, 2000) X(ModuleUnload, 2000) X(ModuleGetFunction, 2000) X(FuncGetAttribute, 2020) X(LaunchKernel, 4000) \
    X(ModuleLoadDataEx, 2010) X(ModuleGetGlobal, 3020) \
    X(GraphCreate, 10000) X(GraphAddKernelNode, 12000) X(GraphAddMemcpyNode, 10000) X(GraphAddMemsetNode, 10000) \
    X(GraphExecKernelNodeSetParams, 12000) X(GraphExecMemcpyNodeSetParams, 10020) X(GraphExecMemsetNodeSetParams, 10020) \
    X(GraphInstantiateWithFlags, 11040) X(GraphDestroy, 10000) X(GraphExecDestroy, 10000) X(GraphLaunch, 10000)
/* clang-format on */

typedef struct driver_table {
#define DECLARE(name, version) PFN_cu##name##_v##version name;
    DRIVER_CALLS(DECLARE)
#undef DECLARE
    int version; /* 13000 for CUDA 13.0 */
    bool forked; /* This is a child of the process that started the driver. */
} driver_table;

extern driver_table ambi_cuda_driver;

/* Opens libcuda.so.1, and calls cuInit, cuDriverGetVersion and cuGetProcAddress_v2 from it. */
ambi_status ambi_cuda_driver_start(void);

static inline gpu_result ambi_cuda_result(CUresult code, const char *call) {
    gpu_outcome outcome = code == CUDA_SUCCESS                         ? GPU_OK
                          : code == CUDA_ERROR_NOT_READY               ? GPU_NOT_READY
                          : code == CUDA_ERROR_OUT_OF_MEMORY           ? GPU_OUT_OF_MEMORY
                          : code == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED ? GPU_UNSUPPORTED
                          : code == CUDA_ERROR_DEINITIALIZED           ? GPU_SHUT_DOWN
                                                                       : GPU_FAILED;
    return (gpu_result){outcome, (int)code, call};
}

/* CU gives the driver's result and words nothing; CU_TRY words a failure and returns it. */
#define CU(name, ...) ambi_cuda_result(ambi_cuda_driver.name(__VA_ARGS__), "cu" #name)
#define CU_TRY(name, ...) GPU_TRY(CU(name, __VA_ARGS__))

/* While any thread captures a stream in the usual mode, a call that allocates, loads, waits or queries spoils that
 * capture, even if it has nothing to do with it. The relaxed mode says that it has not. */
#define CU_RELAXED(name, ...)                                          \
    __extension__({                                                    \
        CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;     \
        (void)ambi_cuda_driver.ThreadExchangeStreamCaptureMode(&mode); \
        const gpu_result relaxed = CU(name, __VA_ARGS__);              \
        (void)ambi_cuda_driver.ThreadExchangeStreamCaptureMode(&mode); \
        relaxed;                                                       \
    })

/* A primary context keeps its handle through a reset, and gets another id. */
struct gpu_context {
    CUcontext handle;
    unsigned long long id;
};

static inline CUdeviceptr address_of(const void *pointer) { return (CUdeviceptr)(uintptr_t)pointer; }

/* graphs.c: each adds a node to the queue's draft. */
gpu_result ambi_cuda_draft_memset(gpu_queue *queue, void *to, unsigned char byte, size_t bytes);
gpu_result ambi_cuda_draft_memcpy(gpu_queue *queue, void *to, const void *from, size_t bytes);
gpu_result ambi_cuda_draft_copy(gpu_queue *queue, const CUDA_MEMCPY3D *copy);
gpu_result ambi_cuda_draft_launch(gpu_queue *queue, CUfunction function, gpu_extent grid, gpu_extent block,
                                  void **arguments);

/* negation.c: whether PTX has any 16-bit subtraction, which the assembler may find to be a negation; and whether an
 * image is PTX that uses the sign of one that is. Machine code has a null byte in its header. */
bool ambi_cuda_subtracts_shorts(const char *ptx);
bool ambi_cuda_negates_shorts(const char *image);

/* upper_halves.c: whether an image is PTX that twice adds, to a 64-bit product, a constant whose lower half is 0. */
bool ambi_cuda_adds_to_upper_halves(const char *image);

/* Stops the library that holds the address `inside` from setting signal handlers, exit handlers or the locale. */
void ambi_cuda_confine(void *inside);

/* The runtime's text for one of its codes. */
const char *ambi_cuda_runtime_error(int code);

#endif

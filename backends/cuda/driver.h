/* The CUDA driver, opened at run time. */
#ifndef AMBI_CUDA_DRIVER_H
#define AMBI_CUDA_DRIVER_H

#include <ambi/backend.h>

#include <cuda.h>
#include <cudaTypedefs.h>

/* Every call that the backend makes, less its "cu", with the version of the form that CUDA 12.0 has. */
/* clang-format off */
#define DRIVER_CALLS(X) \
    X(GetErrorName, 6000) X(GetErrorString, 6000) \
    X(DeviceGetCount, 2000) X(DeviceGet, 2000) X(DeviceGetName, 2000) X(DeviceGetUuid, 11040) X(DeviceGetPCIBusId, 4010) \
    X(DeviceGetAttribute, 2000) X(DeviceTotalMem, 3020) X(DeviceCanAccessPeer, 4000) X(DevicePrimaryCtxRetain, 7000) \
    X(DevicePrimaryCtxRelease, 11000) \
    X(CtxGetCurrent, 4000) X(CtxPushCurrent, 4000) X(CtxPopCurrent, 4000) X(CtxGetDevice, 2000) X(CtxSynchronize, 2000) \
    X(CtxGetLimit, 3010) X(CtxSetLimit, 3010) X(CtxEnablePeerAccess, 4000) \
    X(StreamCreate, 2000) X(StreamDestroy, 4000) X(StreamSynchronize, 2000) X(StreamQuery, 2000) X(StreamGetCtx, 9020) \
    X(StreamWaitEvent, 3020) X(StreamBeginCapture, 10010) X(StreamEndCapture, 10000) \
    X(EventCreate, 2000) X(EventDestroy, 4000) X(EventRecord, 2000) X(EventSynchronize, 2000) X(EventQuery, 2000) \
    X(EventElapsedTime, 2000) \
    X(MemGetInfo, 3020) X(MemAlloc, 3020) X(MemAllocManaged, 6000) X(MemFree, 3020) X(MemHostAlloc, 2020) X(MemFreeHost, 2000) \
    X(PointerGetAttributes, 7000) X(MemsetD8Async, 3020) X(MemcpyAsync, 4000) X(MemcpyPeerAsync, 4000) \
    X(ModuleLoadData, 2000) X(ModuleUnload, 2000) X(ModuleGetFunction, 2000) X(FuncGetAttribute, 2020) X(LaunchKernel, 4000) \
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
extern const ambi_services *ambi_cuda_services;

/* Opens libcuda.so.1, and calls cuInit, cuDriverGetVersion and cuGetProcAddress_v2 from it. */
ambi_status ambi_cuda_driver_start(void);

/* Words a failure of the named call. */
ambi_status ambi_cuda_fail(CUresult result, const char *call);

static inline ambi_status ambi_cuda_check(CUresult result, const char *call) {
    return result == CUDA_SUCCESS ? AMBI_OK : ambi_cuda_fail(result, call);
}

/* An exit handler that frees or destroys waits first, perhaps after the driver has shut down and left nothing to wait
 * for. */
static inline ambi_status ambi_cuda_check_wait(CUresult result, const char *call) {
    return result == CUDA_ERROR_DEINITIALIZED ? AMBI_OK : ambi_cuda_check(result, call);
}

/* For the calls that say whether something has finished. */
static inline ambi_status ambi_cuda_check_query(CUresult result, const char *call, bool *done) {
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY) return ambi_cuda_fail(result, call);
    *done = result == CUDA_SUCCESS;
    return AMBI_OK;
}

/* CU gives the driver's result and words nothing, for clean-up; CU_STATUS gives a status; CU_TRY returns on failure. */
#define CU(name, ...) ambi_cuda_driver.name(__VA_ARGS__)
#define CU_STATUS(name, ...) ambi_cuda_check(CU(name, __VA_ARGS__), "cu" #name)
#define CU_TRY(name, ...) AMBI_TRY(CU_STATUS(name, __VA_ARGS__))
#define FAIL(status, ...) ambi_cuda_services->fail(status, 0, __VA_ARGS__)
#define NO_HOST_MEMORY() FAIL(AMBI_ERROR_OUT_OF_MEMORY, "the host is out of memory")

static inline CUdeviceptr ambi_cuda_address(const void *pointer) { return (CUdeviceptr)(uintptr_t)pointer; }

/* A context that is current until the end of a block. The caller's is then current again. */
typedef struct context_scope {
    CUresult result;
    bool pushed;
} context_scope;

context_scope ambi_cuda_enter(CUcontext context);
void ambi_cuda_leave(const context_scope *scope);

/* Releasing is tried even if the context could not be entered, since a handle knows its own. */
static inline bool ambi_cuda_may_release(void) { return !ambi_cuda_driver.forked; }

#define SCOPE(name, context) \
    const context_scope name __attribute__((cleanup(ambi_cuda_leave), unused)) = ambi_cuda_enter(context)
#define ENTER(context)       \
    SCOPE(entered, context); \
    AMBI_TRY(ambi_cuda_check(entered.result, "cuCtxPushCurrent"))

#endif

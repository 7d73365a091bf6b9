/* The fake driver's modules and launches. Kernels run only if tests/emulator compiled them. */
#include "controls.h"
#include "fake.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KERNEL_THREADS = 640, /* Lower than the device's limit, as for a kernel that needs many registers. */
    KERNEL_REGISTERS = 96,
    ARGUMENT_BYTES = 4096,
    ARGUMENT_ALIGNMENT = 256
};

struct CUmod_st {
    object base;
    void *code;        /* From dlopen, or null. It is never closed. */
    void *variable[4]; /* Stands for any, if it is not emulated. */
};

struct CUfunc_st {
    object base;
    CUmodule module;
    bool faults;
    const emulator_entry *entry; /* Null unless it is emulated. */
};

struct kernel_call {
    object base;
    CUfunction function;
    emulator_extent grid, block;
    char *arguments;
};

bool is_emulating(void) { return getenv("FAKE_CUDA_FATBIN") != NULL; }

static void *open_code(const char *path) {
    void *code = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!code) complain(dlerror());
    return code;
}

/* The linker puts the section headers last. */
static void *open_image(const Elf64_Ehdr *image) {
    REQUIRE(memcmp(image, ELFMAG, SELFMAG) == 0 && image->e_machine != EM_CUDA, "the emulator runs only its own code");
    const size_t bytes = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.XXXXXX", getenv("FAKE_CUDA_FATBIN"));
    const int file = mkstemp(path);
    if (file < 0 || write(file, image, bytes) != (ssize_t)bytes || close(file) != 0) abort();
    void *code = open_code(path);
    unlink(path);
    return code;
}

static bool refuses_modules;

void fake_cuda_refuse_modules(void) { refuses_modules = true; }

static CUresult load_module(CUmodule *module, const void *image) {
    if (refuses_modules) return CUDA_ERROR_INVALID_IMAGE;
    require_no_capture();
    const bool is_fat = memcmp(image, "\x50\xed\x55\xba", 4) == 0;
    REQUIRE(is_fat || memcmp(image, ELFMAG, SELFMAG) == 0 || strstr(image, ".target"),
            "an image must be a cubin, a fat binary or PTX");
    *module = make(MODULE, sizeof **module);
    if (is_emulating()) (*module)->code = is_fat ? open_code(getenv("FAKE_CUDA_FATBIN")) : open_image(image);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    CALL(A_CONTEXT);
    REQUIRE(!strstr(image, " neg.s16"), "the mock's PTX is one that the assembler gets wrong if it optimises");
    return load_module(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                            void **values) { /* NOLINT(readability-non-const-parameter) */
    CALL(A_CONTEXT);
    REQUIRE(count == 1 && options[0] == CU_JIT_OPTIMIZATION_LEVEL && !values[0], "the fake knows only level 0");
    return load_module(module, image);
}

CUresult cuModuleUnload(CUmodule module) {
    CALL(RELEASES);
    destroy(MODULE, module);
    return entered;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module,
                           const char *name) { /* NOLINT(readability-non-const-parameter) */
    CALL(A_CONTEXT);
    REQUIRE(checked(MODULE, module) && !bytes, "the fake knows no variable's size");
    *address = (uintptr_t)(module->code ? dlsym(module->code, name) : (void *)module->variable);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    CALL(A_CONTEXT);
    REQUIRE(((object *)checked(MODULE, module))->context == current_context(), "a module belongs to its context");
    char symbol[256];
    snprintf(symbol, sizeof symbol, "emulated_%s", name);
    const emulator_entry *entry = module->code ? dlsym(module->code, symbol) : NULL;
    if (module->code && !entry) return CUDA_ERROR_NOT_FOUND;
    const char *faulty = getenv("FAKE_CUDA_FAULT");
    *function = make(FUNCTION, sizeof **function);
    (*function)->module = module;
    (*function)->faults = faulty && strstr(name, faulty);
    (*function)->entry = entry;
    return CUDA_SUCCESS;
}

static unsigned max_threads(CUfunction function) {
    const char *given = getenv("FAKE_CUDA_THREADS");
    if (function->entry && function->entry->max_threads) return function->entry->max_threads;
    return given ? (unsigned)strtoul(given, NULL, 10) : KERNEL_THREADS;
}

static size_t frame_bytes(void) {
    const char *chosen = getenv("FAKE_CUDA_FRAME");
    return chosen ? strtoul(chosen, NULL, 10) : 0;
}

CUresult grow_stacks(void) {
    return frame_bytes() > current_context()->stack_bytes ? resize_stacks(current_context(), frame_bytes())
                                                          : CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    CALL(A_CONTEXT);
    checked(FUNCTION, function);
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? (int)max_threads(function)
             : attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES    ? (int)frame_bytes()
             : attribute == CU_FUNC_ATTRIBUTE_NUM_REGS            ? KERNEL_REGISTERS
                                                                  : 0;
    return CUDA_SUCCESS;
}

/* The caller's arguments last only for the call. */
static char *copy_arguments(const emulator_entry *entry, void *const *arguments) {
    REQUIRE(arguments, "the emulator takes arguments only as an array");
    void *copy = NULL;
    if (posix_memalign(&copy, ARGUMENT_ALIGNMENT, entry->argument_bytes + 1) != 0) abort();
    REQUIRE(entry->argument_bytes <= ARGUMENT_BYTES, "a kernel's arguments must fit in 4096 bytes");
    for (unsigned p = 0; p < entry->parameter_count; p++)
        memcpy((char *)copy + entry->offsets[p], arguments[p], entry->sizes[p]);
    return copy;
}

kernel_call *make_call(const CUDA_KERNEL_NODE_PARAMS *launch) {
    CUfunction function = launch->func;
    const emulator_extent grid = {launch->gridDimX, launch->gridDimY, launch->gridDimZ};
    const emulator_extent block = {launch->blockDimX, launch->blockDimY, launch->blockDimZ};
    REQUIRE(((object *)checked(FUNCTION, function))->context == current_context(), "a kernel belongs to its context");
    REQUIRE(grid.x - 1 < INT32_MAX && grid.y - 1 < 65535 && grid.z - 1 < 65535, "the grid must be within its limits");
    REQUIRE(block.x <= 1024 && block.y <= 1024 && block.z <= 64 &&
                block.x * block.y * block.z - 1 < max_threads(function),
            "the block must be within the kernel's limit");
    REQUIRE(launch->sharedMemBytes <= 49152 && !launch->kernelParams != !launch->extra,
            "arguments must be passed in one way");
    kernel_call *call = make(KERNEL_CALL, sizeof *call);
    call->function = function;
    call->grid = grid;
    call->block = block;
    if (function->entry) call->arguments = copy_arguments(function->entry, launch->kernelParams);
    return call;
}

static unsigned latest_block_threads;

unsigned fake_cuda_block_threads(void) { return __atomic_load_n(&latest_block_threads, __ATOMIC_RELAXED); }

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments,
                        void **extra) {
    CALL(A_CONTEXT);
    const CUDA_KERNEL_NODE_PARAMS launch = {function, grid_x,       grid_y,    grid_z, block_x, block_y,
                                            block_z,  shared_bytes, arguments, extra,  NULL,    NULL};
    __atomic_store_n(&latest_block_threads, block_x * block_y * block_z, __ATOMIC_RELAXED);
    const CUresult grown = grow_stacks();
    return grown == CUDA_SUCCESS ? enqueue_kernel(stream, make_call(&launch)) : grown;
}

CUresult run_kernel(const kernel_call *call, CUcontext context) {
    static const CUresult results[] = {[EMULATOR_NO_FAULT] = CUDA_SUCCESS,
                                       [EMULATOR_ILLEGAL_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
                                       [EMULATOR_MISALIGNED_ADDRESS] = CUDA_ERROR_MISALIGNED_ADDRESS,
                                       [EMULATOR_ASSERTION] = CUDA_ERROR_ASSERT,
                                       [EMULATOR_TRAP] = CUDA_ERROR_LAUNCH_FAILED};
    CUfunction function = call->function;
    if (function->faults) return CUDA_ERROR_ILLEGAL_ADDRESS;
    if (!function->entry) return CUDA_SUCCESS;
    REQUIRE(function->module->base.alive, "a module must outlast its launches");
    emulator_run_function *run = NULL;
    *(void **)&run = dlsym(function->module->code, "emulator_run");
    emulator_launch launch = {function->entry, call->grid, call->block, call->arguments, NULL, 0};
    launch.regions = open_regions(context, &launch.region_count);
    const emulator_fault fault = run(&launch);
    close_regions(launch.regions);
    return results[fault];
}

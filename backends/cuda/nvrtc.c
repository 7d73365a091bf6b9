/* Finding an NVRTC that compiles for a GPU, when a kernel is first missing from the cache. */
#include "nvrtc_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_MAJOR = 12, BUILT_MAJOR = CUDA_VERSION / 1000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Over the next two. */
static nvrtc_library *libraries;
static const nvrtc_library *chosen;

/* Code for 8.0 also runs on 8.6 and 8.9. A Jetson's GPU shares code with no other. */
static bool is_jetson(int target) { return target == 62 || target == 72 || target == 87 || target == 101; }

int ambi_gpu_target_fallback(int target) {
    if (is_jetson(target) || target % 10 == 0) return 0;
    return is_jetson(target - 1) ? target - 2 : target - 1;
}

static bool knows(const nvrtc_library *self, int target) {
    const int *each = self->targets;
    while (*each && *each != target) each++;
    return *each != 0;
}

/* A driver loads the machine code of its own major release or an earlier one, and no PTX that is newer than itself.
 * There is no driver when the cache is being filled for other nodes. */
nvrtc_output ambi_cuda_nvrtc_output(const nvrtc_library *self, int target) {
    const int driver = ambi_cuda_driver.version ? ambi_cuda_driver.version : INT_MAX;
    if (self->version / 1000 > driver / 1000) return (nvrtc_output){0, false};
    const bool takes_ptx = self->version <= driver;
    int nearest = target;
    while (nearest && !knows(self, nearest)) nearest = takes_ptx ? nearest - 1 : ambi_gpu_target_fallback(nearest);
    return (nvrtc_output){nearest, takes_ptx && nearest != target};
}

int ambi_gpu_oldest_driver(const gpu_compiler *compiler, int target) {
    return ambi_cuda_nvrtc_output(compiler, target).is_ptx ? compiler->version : compiler->version / 1000 * 1000;
}

bool ambi_gpu_driver_is_before(int version) { return ambi_cuda_driver.version && ambi_cuda_driver.version < version; }

/* NVRTC opens this by its bare name, which fails if its folder is not on the loader's path. */
static void open_builtins(void *inside, int major, int minor) {
    Dl_info info;
    const char *slash = dladdr(inside, &info) ? strrchr(info.dli_fname, '/') : NULL;
    if (!slash) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - info.dli_fname), info.dli_fname, major,
             minor);
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Gives what is wrong with the library, or null. */
static const char *bind_calls(nvrtc_library *self) {
#define LOOK_UP(name) \
    if (!(*(void **)&self->name = dlsym(self->handle, "nvrtc" #name))) return "lacks nvrtc" #name;
    NVRTC_CALLS(LOOK_UP)
#undef LOOK_UP
    *(void **)&self->SetFlowCallback = dlsym(self->handle, "nvrtcSetFlowCallback");
    ambi_cuda_confine(*(void **)&self->Version);
    int major = 0, minor = 0, count = 0;
    if (self->Version(&major, &minor) != NVRTC_SUCCESS || major < OLDEST_MAJOR) return "is older than 12.0";
    if (self->GetNumSupportedArchs(&count) != NVRTC_SUCCESS || count < 1 || count > MAX_TARGETS ||
        self->GetSupportedArchs(self->targets) != NVRTC_SUCCESS)
        return "does not say which GPUs it compiles for";
    open_builtins(*(void **)&self->Version, major, minor);
    self->version = 1000 * major + 10 * minor;
    ambi_gpu_services->log("loaded NVRTC %d.%d", major, minor);
    return NULL;
}

typedef struct search {
    int target;
    char missing[300], reasons[600]; /* Why the first file did not open, and why each that did was passed over. */
} search;

static void pass_over(search *s, const char *reason) {
    const size_t used = strlen(s->reasons);
    if (!strstr(s->reasons, reason))
        snprintf(s->reasons + used, sizeof s->reasons - used, "%s%s", used ? "; " : "", reason);
}

static const nvrtc_library *open_library(search *s, const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        if (!s->missing[0]) snprintf(s->missing, sizeof s->missing, "%s", dlerror());
        return NULL;
    }
    for (const nvrtc_library *each = libraries; each; each = each->next)
        if (each->handle == handle) return each;
    nvrtc_library *self = calloc(1, sizeof *self);
    if (self) self->handle = handle;
    const char *fault = self ? bind_calls(self) : "does not fit in memory";
    ambi_gpu_compiler_was_loaded();
    if (fault) {
        char reason[300];
        snprintf(reason, sizeof reason, "%.200s %s", path, fault);
        pass_over(s, reason);
        free(self);
        return NULL;
    }
    self->next = libraries;
    return libraries = self;
}

static bool serves(const nvrtc_library *self, int target) {
    return !target || ambi_cuda_nvrtc_output(self, target).target;
}

static bool try_file(search *s, const char *path) {
    const nvrtc_library *self = open_library(s, path);
    if (!self) return false;
    if (serves(self, s->target)) {
        chosen = self;
        return true;
    }
    char reason[128];
    const int major = self->version / 1000, minor = self->version % 1000 / 10, driver = ambi_cuda_driver.version;
    if (s->target < self->targets[0])
        snprintf(reason, sizeof reason, "NVRTC %d.%d starts at sm_%d", major, minor, self->targets[0]);
    else
        snprintf(reason, sizeof reason, "NVRTC %d.%d is newer than the driver, which is for CUDA %d.%d", major, minor,
                 driver / 1000, driver % 1000 / 10);
    pass_over(s, reason);
    return false;
}

static bool try_folder(search *s, const char *folder, size_t length, int major) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%slibnvrtc.so.%d", (int)length, folder, length ? "/" : "", major);
    return try_file(s, path);
}

/* The loader gives only the first library of a name, so the rest of its path is searched too. */
static bool try_major(search *s, int major) {
    if (try_folder(s, CUDA_LIBDIR, strlen(CUDA_LIBDIR), major) || try_folder(s, "", 0, major)) return true;
    for (const char *list = secure_getenv("LD_LIBRARY_PATH"); list && *list; list += strspn(list, ":")) {
        const size_t length = strcspn(list, ":");
        if (try_folder(s, list, length, major)) return true;
        list += length;
    }
    return false;
}

/* The toolkit's own release comes first. One that is newer than the driver is tried last, only to explain. */
static bool try_all(search *s) {
    const char *named = ambi_gpu_services->variable("AMBI_NVRTC");
    if (named) return try_file(s, named);
    const int newest = ambi_cuda_driver.version ? ambi_cuda_driver.version / 1000 : BUILT_MAJOR + 1;
    if (BUILT_MAJOR <= newest && try_major(s, BUILT_MAJOR)) return true;
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        if (major != BUILT_MAJOR && try_major(s, major)) return true;
    return try_major(s, BUILT_MAJOR > newest ? BUILT_MAJOR : newest + 1);
}

bool ambi_gpu_compiler_is_known(int target) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libnvrtc.so.%d", CUDA_LIBDIR, BUILT_MAJOR);
    return !ambi_gpu_services->variable("AMBI_NVRTC") && target >= CUDA_OLDEST_TARGET &&
           ambi_cuda_driver.version >= CUDA_VERSION && access(path, R_OK) == 0;
}

static ambi_status choose(int target) {
    if (chosen && serves(chosen, target)) return AMBI_OK;
    search s = {.target = target};
    if (try_all(&s)) return AMBI_OK;
    if (!s.reasons[0])
        return FAIL(AMBI_ERROR_COMPILE,
                    "there is no NVRTC to compile kernels that are not in the cache (%s); put the CUDA Toolkit's "
                    "libraries on LD_LIBRARY_PATH, or fill the cache with `ambi compile`",
                    s.missing);
    if (!target) return FAIL(AMBI_ERROR_COMPILE, "no NVRTC is usable: %s", s.reasons);
    return FAIL(AMBI_ERROR_COMPILE,
                "no NVRTC here compiles for sm_%d (%s); put the libraries of a CUDA Toolkit that does on "
                "LD_LIBRARY_PATH, or fill the cache with `ambi compile`",
                target, s.reasons);
}

ambi_status ambi_gpu_compiler_open(int target, const gpu_compiler **compiler) {
    pthread_mutex_lock(&lock);
    const ambi_status status = choose(target);
    if (status == AMBI_OK) *compiler = chosen;
    pthread_mutex_unlock(&lock);
    return status;
}

/* Selectors, the use-CUDA switch, and what devices say of themselves. */
#include "support.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>

TEST(selectors_name_devices) {
    ambi_device *cpu = ambi_device_get("openmp", 0), *own = ambi_current_device();
    static const char *const spellings[] = {"openmp", "cpu", "CPU", " OpenMP : 0 ", "cpu:0,cuda", "cpu:7, cpu"};
    for (size_t s = 0; s < LENGTH(spellings); s++) ck_assert_ptr_eq(ambi_device_find(spellings[s]), cpu);
    ck_assert_str_eq(ambi_device_name(cpu), "openmp:0");
    ck_assert(ambi_device_find(NULL) == own && ambi_device_find("") == own);

    char selector[64];
    snprintf(selector, sizeof selector, "cpu:1,%s,cpu", ambi_device_name(own));
    for (char *c = selector; *c; c++) *c = (char)toupper(*c);
    ck_assert_ptr_eq(ambi_device_find(selector), own);

    static const char *const malformed[] = {
        "gpu",  "cpu:",    "cpu:-1", "cpu:x", "cpu:0:0", "cpu,", ",cpu", ":0", "auto:0", "cpu;0", "cpu:99999999999999",
        "%s%n", "cdua,cpu"};
    for (size_t m = 0; m < LENGTH(malformed); m++)
        ASSERT_FAILS(ambi_device_find(malformed[m]), AMBI_ERROR_ARGUMENT, "auto");
    ASSERT_FAILS(ambi_select("cpu:1"), AMBI_ERROR_NO_DEVICE, "openmp:1");
    ck_assert_ptr_eq(ambi_current_device(), own);
    ASSERT_OK(ambi_sync(NULL));

    if (ambi_cuda_available()) return;
    listen_for_errors();
    ck_assert(ambi_device_find("auto") == cpu && ambi_device_find("cuda,cpu") == cpu && !ambi_cuda_initialized());
    ck_assert_int_eq(errors_heard(), 0);
    listen_for_errors();
    ck_assert(!ambi_device_find("cuda") && ambi_cuda_initialize() != AMBI_OK && !ambi_cuda_wrap_stream(NULL));
    ck_assert_int_eq(errors_heard(), 3);
    ck_assert_ptr_nonnull(strstr(ambi_last_error()->message, "cuda"));
}

static void *current_device(void *unused) {
    (void)unused;
    return ambi_current_device();
}

static ambi_device *device_of_a_new_thread(void) {
    pthread_t thread;
    void *device = NULL;
    ck_assert(pthread_create(&thread, NULL, current_device, NULL) == 0 && pthread_join(thread, &device) == 0);
    return device;
}

TEST(the_switch_goes_to_the_cpu_and_back) {
    ambi_device *cpu = ambi_device_find("cpu"), *own = ambi_current_device();
    const bool cuda = backend_is(own, "cuda");
    void *block = filled(6, 100);
    ck_assert(ambi_use_cuda() == cuda && !ambi_set_use_cuda(false) && !ambi_use_cuda());
    ck_assert(ambi_current_device() == cpu && device_of_a_new_thread() == cpu);
    ASSERT_FILLED(block, 6, 100); /* Switching moves nothing, and loses nothing. */
    ASSERT_OK(ambi_free(NULL, block));
    ck_assert(ambi_set_use_cuda(true) == cuda && ambi_current_device() == own);

    ASSERT_OK(ambi_select("cpu"));
    ck_assert(!ambi_set_use_cuda(true) && ambi_current_device() == cpu);
    ASSERT_OK(ambi_select(NULL));
    ck_assert(ambi_use_cuda() == cuda && ambi_current_device() == own);

    ambi_device *others[MAX_OTHERS];
    for (int o = other_devices(others); o-- > 0;) {
        ASSERT_OK(ambi_set_current_device(others[o]));
        ck_assert(ambi_current_device() == others[o] && ambi_current_stream() == ambi_default_stream(others[o]));
        ck_assert(device_of_a_new_thread() == own && ambi_use_cuda() == cuda);
        ASSERT_OK(ambi_set_current_device(NULL));
        ck_assert_ptr_eq(ambi_current_device(), own);
    }
}

static void check_description(ambi_device *device) {
    const bool was_initialized = ambi_device_initialized(device);
    const ambi_properties *p = ambi_device_properties(device);
    char name[64];
    snprintf(name, sizeof name, "%s:%d", p->backend, p->ordinal);
    ck_assert_str_eq(ambi_device_name(device), name);
    ck_assert_ptr_eq(ambi_device_get(p->backend, p->ordinal), device);
    const char *summary = ambi_device_summary(device), *description = ambi_device_description(device);
    ck_assert(strstr(summary, name) && strstr(summary, p->model) && !strchr(summary, '\n'));
    ck_assert(strstr(description, p->model) && strchr(description, '\n'));
    ck_assert(ambi_device_initialized(device) == was_initialized);
    if (!backend_is(device, "cuda") || ambi_device_problem(device)) return;
    ck_assert(p->is_gpu && p->capability_major >= 5 && p->warp_size == 32 && p->max_block_threads == 1024);
    ck_assert(p->cores_per_processor >= 64 && p->clock_khz > 100000 && p->registers_per_block >= 32768);
    ck_assert(p->max_block[2] == 64 && p->max_grid[0] == INT32_MAX && p->max_grid[1] == 65535);
    ck_assert(p->shared_memory_per_block >= 49152 && p->constant_memory == 65536);
    ck_assert(strlen(p->uuid) == 40 && strchr(p->pci_id, '.'));
}

TEST(devices_describe_themselves) {
    ambi_device *own = ambi_current_device(), *cpu = ambi_device_get("cpu", 0);
    int listed = 0;
    for (int b = 0; ambi_backend_get(b); b++) {
        const ambi_backend_info *backend = ambi_backend_get(b);
        ck_assert((backend->device_count == 0) == (backend->problem != NULL));
        if (backend->name) ck_assert_int_eq(ambi_device_count(backend->name), backend->device_count);
        listed += backend->device_count;
    }
    ck_assert_int_eq(ambi_device_count(NULL), listed);
    for (int d = 0; d < listed; d++) check_description(ambi_device_get(NULL, d));
    ASSERT_FAILS(ambi_device_get(NULL, listed), AMBI_ERROR_NO_DEVICE, "no device");
    ASSERT_FAILS(ambi_device_get(NULL, -1), AMBI_ERROR_NO_DEVICE, "-1");
    ck_assert_ptr_eq(ambi_current_device(), own);

    const ambi_properties *p = ambi_device_properties(NULL);
    size_t unused = 0, total = 0;
    ASSERT_OK(ambi_device_initialize(NULL));
    ASSERT_OK(ambi_device_memory(NULL, &unused, &total));
    ASSERT_OK(ambi_device_memory(own, NULL, NULL));
    ck_assert(ambi_device_initialized(own) && !ambi_device_problem(own) && p->model[0] && p->processors > 0);
    ck_assert(unused > 0 && unused <= total && total == p->total_memory);

    ambi_device *both[] = {cpu, own};
    ck_assert_ptr_eq(ambi_device_best(both, 2), backend_is(own, "cuda") ? own : cpu);
    ck_assert_ptr_eq(ambi_device_best(both + 1, 1), own);
    ASSERT_FAILS(ambi_device_best(both, 0), AMBI_ERROR_NO_DEVICE, "empty");
    ASSERT_OK(ambi_device_enable_peer(own, own));
    if (own != cpu) ASSERT_FAILS(ambi_device_enable_peer(own, cpu), AMBI_ERROR_UNSUPPORTED, "openmp:0");
    struct CUstream_st *native = NULL;
    ASSERT_FAILS(ambi_cuda_native_stream(ambi_default_stream(cpu), &native), AMBI_ERROR_UNSUPPORTED, "openmp:0");

    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", AMBI_VERSION_MAJOR, AMBI_VERSION_MINOR, AMBI_VERSION_PATCH);
    ck_assert_str_eq(ambi_version(), version);
}

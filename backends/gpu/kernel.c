/* Getting a kernel's code: from the disk cache or from the compiler, onto a device. */
#include "kernel.h"

#include "compiler.h"
#include "tune.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct recipe {
    const ambi_kernel *kernel;
    char *source;
    ambi_backend_device *device;
    bool is_cache_wrong; /* It has an entry that this driver fails to load. */
} recipe;

static gpu_result load_image(const recipe *r, const void *image, gpu_module **module) {
    gpu_result result = WITH_ROOM(r->device, ambi_gpu_module_load(image, module));
    if (result.outcome == GPU_OK)
        ambi_gpu_module_remember(r->device, r->source, ambi_gpu_arithmetic(r->kernel), *module);
    return result;
}

static bool load_cached(recipe *r, int target, gpu_module **module) {
    compile_order *order = ambi_gpu_order(r->kernel, r->source, target);
    void *cached = order ? ambi_gpu_order_cached(order).data : NULL;
    const bool loaded = cached && load_image(r, cached, module).outcome == GPU_OK;
    r->is_cache_wrong = cached && !loaded;
    free(cached);
    free(order);
    if (loaded)
        ambi_gpu_services->log("loaded kernel %s for %s%d from the cache", r->kernel->name, ambi_gpu_target_prefix,
                               target);
    return loaded;
}

static ambi_status load_compiled(const recipe *r, const gpu_compiler *compiler, int target, gpu_module **module) {
    compile_order *order = ambi_gpu_order(r->kernel, r->source, target);
    if (!order) return NO_HOST_MEMORY();
    gpu_image made = {NULL, 0};
    bool stored = false;
    ambi_gpu_compile_ahead(compiler, r->kernel, target);
    ambi_status status = ambi_gpu_compile_now(compiler, order, r->is_cache_wrong, &made, &stored);
    if (status == AMBI_OK) status = ambi_gpu_check(load_image(r, made.data, module));
    free(made.data);
    free(order);
    return status;
}

static ambi_status load_module(recipe *r, int target, bool may_compile, gpu_module **module) {
    if ((*module = ambi_gpu_module_find(r->device, r->source, ambi_gpu_arithmetic(r->kernel)))) return AMBI_OK;
    if (load_cached(r, target, module)) return AMBI_OK;
    const gpu_compiler *compiler = NULL;
    ambi_status status = may_compile ? ambi_gpu_gate_open(target, &compiler)
                                     : FAIL(AMBI_ERROR_COMPILE, "kernel %s is not in the cache", r->kernel->name);
    for (int earlier = target; status != AMBI_OK && (earlier = ambi_gpu_target_fallback(earlier)) != 0;)
        if (load_cached(r, earlier, module)) return AMBI_OK;
    AMBI_TRY(status);
    return load_compiled(r, compiler, target, module);
}

static ambi_status find_entries(const ambi_launch *launch, gpu_module *module, loaded_kernel *self) {
    char name[ENTRY_NAME_BYTES];
    ambi_gpu_entry_name(launch->kernel, ENTRY_SECOND, name);
    if (ambi_gpu_has_second_entry(launch->kernel, &self->way)) {
        GPU_TRY(ambi_gpu_function_find(module, name, &self->second));
        AMBI_TRY(ambi_gpu_reserve_stack(self->device, launch->facts, self->second));
    }
    for (entry_kind kind = 0; kind < ENTRY_KINDS; kind++) {
        if (!self->entries[kind].shape) continue;
        ambi_gpu_entry_name(launch->kernel, kind, name);
        GPU_TRY(ambi_gpu_function_find(module, name, &self->functions[kind]));
        GPU_TRY(ambi_gpu_function_max_threads(self->functions[kind], &self->max_threads[kind]));
        GPU_TRY(ambi_gpu_function_registers(self->functions[kind], &self->registers[kind]));
        GPU_TRY(ambi_gpu_function_stack(self->functions[kind], &self->stack_bytes[kind]));
        AMBI_TRY(ambi_gpu_reserve_stack(self->device, launch->facts, self->functions[kind]));
    }
    if (has_locals_in_slots(launch->facts)) AMBI_TRY(ambi_gpu_connect_slots(self->device, module));
    return launch->facts->flags & AMBI_FACT_PRINTS ? ambi_gpu_output_connect(self->device, module) : AMBI_OK;
}

static ambi_status load(const ambi_launch *launch, bool may_compile, loaded_kernel *self) {
    recipe r = {.kernel = launch->kernel, .device = self->device};
    gpu_module *module = NULL;
    if (launch->facts->flags & AMBI_FACT_PRINTS) AMBI_TRY(ambi_gpu_output_open(self->device));
    if (self->way.team) AMBI_TRY(ambi_gpu_survey_teams(launch->kernel, &self->way, &self->teams));
    AMBI_TRY(ambi_gpu_kernel_source(launch->kernel, launch->facts, &self->way, &r.source));
    ambi_status status = load_module(&r, self->device->about.target, may_compile, &module);
    free(r.source);
    AMBI_TRY(status);
    return find_entries(launch, module, self);
}

static const loaded_kernel *find(const kernel_record *record, const ambi_backend_device *device, const variant *way) {
    const loaded_kernel *each = __atomic_load_n(&record->loaded, __ATOMIC_ACQUIRE);
    while (each && (each->device != device || !is_same_variant(&each->way, way))) each = each->next;
    return each;
}

/* Null for lack of memory. */
static const char *name_of(const variant *way) {
    static struct known_name {
        struct known_name *next;
        char text[64];
    } * names;
    struct known_name wanted = {.next = names}, *found = names;
    ambi_gpu_name_variant(way, wanted.text, sizeof wanted.text);
    while (found && strcmp(found->text, wanted.text) != 0) found = found->next;
    if (!found && (found = malloc(sizeof *found))) names = memcpy(found, &wanted, sizeof wanted);
    return found ? found->text : NULL;
}

static ambi_status add(ambi_backend_device *device, const ambi_launch *launch, const variant *way, bool may_compile) {
    kernel_record *record = __atomic_load_n(launch->own, __ATOMIC_ACQUIRE);
    double start = ambi_gpu_services->seconds();
    const char *name = name_of(way);
    loaded_kernel *self = name ? malloc(sizeof *self) : NULL;
    if (!self) return NO_HOST_MEMORY();
    *self = (loaded_kernel){.device = device,
                            .way = *way,
                            .name = name,
                            .forced_shape = ambi_gpu_services->variable("AMBI_SHAPE"),
                            .is_watched = ambi_gpu_services->variable_number("AMBI_PROFILE") ||
                                          ambi_gpu_services->variable_number("AMBI_VERBOSE"),
                            .next = record->loaded};
    ambi_gpu_choose_entries(launch->kernel, launch->facts, way, self->entries);
    fenv_t environment;
    (void)fegetenv(&environment);
    (void)fesetenv(FE_DFL_ENV);
    ambi_status status = load(launch, may_compile, self);
    (void)fesetenv(&environment);
    if (status != AMBI_OK) {
        free(self);
        return status;
    }
    __atomic_store_n(&record->loaded, self, __ATOMIC_RELEASE);
    ambi_gpu_services->charge_compile(launch->kernel, ambi_gpu_services->seconds() - start);
    return AMBI_OK;
}

ambi_status ambi_gpu_kernel_record(const ambi_launch *launch, kernel_record **record) {
    void *found = __atomic_load_n(launch->own, __ATOMIC_ACQUIRE);
    if (!found) {
        void *made = calloc(1, sizeof **record);
        if (!made) return NO_HOST_MEMORY();
        if (__atomic_compare_exchange_n(launch->own, &found, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            found = made;
        else
            free(made);
    }
    *record = found;
    return AMBI_OK;
}

ambi_status ambi_gpu_kernel_get(ambi_backend_device *device, const ambi_launch *launch, const variant *way,
                                bool may_compile, const loaded_kernel **found) {
    kernel_record *record = NULL;
    AMBI_TRY(ambi_gpu_kernel_record(launch, &record));
    if ((*found = find(record, device, way))) return AMBI_OK;
    pthread_mutex_lock(&lock);
    ambi_status status = find(record, device, way) ? AMBI_OK : add(device, launch, way, may_compile);
    pthread_mutex_unlock(&lock);
    *found = find(record, device, way);
    return status;
}

/* A variant that a worker has been asked for. Under the lock. */
typedef struct request {
    const ambi_backend_device *device;
    variant way;
    compile_order *order;
    uint64_t checked_at; /* ambi_gpu_compilations_ended() when it was last seen to be compiling. */
    struct request *next;
} request;

static bool is_compiling(request *self) {
    const uint64_t now = ambi_gpu_compilations_ended();
    if (now == self->checked_at) return true;
    self->checked_at = now;
    return ambi_gpu_is_compiling(self->order);
}

/* Null if there is nothing to wait for: the code is at hand, or getting it will fail. */
static request *make_request(const ambi_backend_device *device, const ambi_launch *launch, const variant *way) {
    char *source = NULL;
    if (ambi_gpu_kernel_source(launch->kernel, launch->facts, way, &source) != AMBI_OK) return NULL;
    compile_order *order = ambi_gpu_order(launch->kernel, source, device->about.target);
    const bool is_needed =
        order && !ambi_gpu_module_find(device, source, order->asked.arithmetic) && !ambi_gpu_order_is_cached(order);
    free(source);
    const gpu_compiler *compiler = NULL;
    request *self =
        is_needed && ambi_gpu_gate_open(order->asked.target, &compiler) == AMBI_OK ? malloc(sizeof *self) : NULL;
    if (!self) {
        free(order);
        return NULL;
    }
    *self = (request){device, *way, order, UINT64_MAX, NULL};
    ambi_gpu_compile_later(compiler, order);
    return self;
}

static ambi_status add_if_ready(ambi_backend_device *device, const ambi_launch *launch, const variant *way) {
    kernel_record *record = __atomic_load_n(launch->own, __ATOMIC_ACQUIRE);
    request **link = &record->requests;
    while (*link && ((*link)->device != device || !is_same_variant(&(*link)->way, way))) link = &(*link)->next;
    request *self = *link ? *link : (*link = make_request(device, launch, way));
    if (self && is_compiling(self)) return AMBI_OK;
    if (self) {
        *link = self->next;
        free(self->order);
        free(self);
    }
    return find(record, device, way) ? AMBI_OK : add(device, launch, way, true);
}

/* Another thread may hold the lock for as long as a compilation takes. */
ambi_status ambi_gpu_kernel_request(ambi_backend_device *device, const ambi_launch *launch, const variant *way,
                                    const loaded_kernel **found) {
    kernel_record *record = NULL;
    AMBI_TRY(ambi_gpu_kernel_record(launch, &record));
    if ((*found = find(record, device, way)) || pthread_mutex_trylock(&lock) != 0) return AMBI_OK;
    const ambi_status status = add_if_ready(device, launch, way);
    pthread_mutex_unlock(&lock);
    *found = find(record, device, way);
    return status;
}

void ambi_gpu_slot_forget_kernel(void *own) {
    kernel_record *record = own;
    for (size_class *each = record->classes, *next = NULL; each; each = next) {
        next = each->next;
        ambi_gpu_drop_trials(each);
        free(each);
    }
    for (loaded_kernel *each = record->loaded, *next = NULL; each; each = next) {
        next = each->next;
        free(each);
    }
    for (request *each = record->requests, *next = NULL; each; each = next) {
        next = each->next;
        free(each->order);
        free(each);
    }
    free(record);
}

/* The program's kernels: listing them, and taking each through the front end once. */
#include "kernel.h"

#include "ahead.h"
#include "batch/batch.h"
#include "batch/joined.h"
#include "descriptor.h"
#include "error.h"
#include "files.h"
#include "host/host.h"
#include "lang/lang.h"
#include "names.h"
#include "process/process.h"
#include "process/sanitizer.h"
#include "process/variables.h"
#include "profile/profile.h"

#include <ambi/kernel.h>

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* Under LOCK_KERNELS. */
static struct {
    ambi_kernel **kernels;
    size_t count, room;
    bool incomplete;
} listed;

/* Tells `ambi compile` which release a program would run with. */
__attribute__((constructor)) static void tag_release(void) { AMBI_TAG_(AMBI_TAG_RELEASE_, PACKAGE_VERSION); }

void ambi_kernel_register_(ambi_kernel *kernel) {
    ambi_lock(LOCK_KERNELS);
    ambi_kernels_note_load();
    if (listed.count == listed.room) {
        size_t room = listed.room ? 2 * listed.room : 64;
        ambi_kernel **grown = (ambi_kernel **)realloc((void *)listed.kernels, room * sizeof(ambi_kernel *));
        if (grown) {
            listed.kernels = grown;
            listed.room = room;
        }
    }
    if (listed.count < listed.room)
        listed.kernels[listed.count++] = kernel;
    else
        listed.incomplete = true;
    ambi_unlock(LOCK_KERNELS);
    ambi_ahead_add(kernel);
}

void ambi_kernel_unregister_(ambi_kernel *kernel) {
    ambi_ahead_remove(kernel);
    ambi_batches_note_unload();
    ambi_lock(LOCK_KERNELS);
    ambi_kernel_retire(kernel);
    for (size_t k = listed.count; k-- > 0;) {
        if (listed.kernels[k] != kernel) continue;
        memmove((void *)&listed.kernels[k], (void *)&listed.kernels[k + 1],
                (--listed.count - k) * sizeof(ambi_kernel *));
        break;
    }
    ambi_unlock(LOCK_KERNELS);
}

/* A copy, so that the error handler runs with no lock held. The caller frees it; null for lack of memory. */
static ambi_kernel **copy_list(size_t *count) {
    ambi_lock(LOCK_KERNELS);
    ambi_kernel **copy = listed.incomplete ? NULL : (ambi_kernel **)calloc(listed.count + 1, sizeof(ambi_kernel *));
    for (*count = 0; copy && *count < listed.count; ++*count) copy[*count] = listed.kernels[*count];
    ambi_unlock(LOCK_KERNELS);
    return copy;
}

ambi_status ambi_kernel_refuse(const ambi_kernel *kernel, const ambi_lang_refusal *why) {
    if (why->out_of_memory) return ambi_fail_host_memory();
    return ambi_fail(AMBI_ERROR_REFUSED, "kernel %s is refused: %s:%d: %s", kernel->name, why->file, why->line,
                     why->message);
}

static ambi_status read_descriptor(const ambi_kernel *given, ambi_kernel *kernel) {
    descriptor_verdict verdict = ambi_descriptor_read(given, SIZE_MAX, kernel);
    if (verdict == DESCRIPTOR_DAMAGED) return ambi_fail(AMBI_ERROR_ARGUMENT, "a kernel's descriptor is damaged");
    if (verdict == DESCRIPTOR_TOO_NEW)
        return ambi_fail(AMBI_ERROR_UNSUPPORTED,
                         "a kernel was built with the headers of a later ambi than %s; load the library of %u.%u.%u",
                         ambi_version(), kernel->release[0], kernel->release[1], kernel->release[2]);
    return AMBI_OK;
}

static ambi_status check(kernel_state *state, bool may_use_loader) {
    const ambi_kernel *kernel = &state->kernel;
    ambi_lang_refusal why = {0};
    ambi_lang_file home;
    if (ambi_file_read(kernel->unit, kernel->host, &home, &why))
        state->checked = ambi_lang_check_linked(home, kernel, &ambi_files_linker, &why);
    if (!state->checked) return ambi_kernel_refuse(kernel, &why);
    AMBI_TRY(ambi_check_bindings(kernel, state->checked, may_use_loader));
    if (ambi_lang_excused(state->checked))
        ambi_warn(
            "kernel %s (%s:%d) can lose values of '%s' to a NaN or a conversion; use ambi_min or ambi_max, and rebuild",
            kernel->name, kernel->body.file, kernel->body.line, ambi_lang_excused(state->checked));
    state->facts = ambi_lang_facts(state->checked);
    state->loops = ambi_host_loops(kernel, state->facts);
    for (uint32_t p = 0; p < kernel->parameter_count; p++)
        state->has_accumulators |= kernel->parameters[p].kind != AMBI_PARAMETER_VALUE;
    return AMBI_OK;
}

static ambi_status make_state(ambi_kernel *given, bool may_use_loader) {
    ambi_kernel kernel;
    AMBI_TRY(read_descriptor(given, &kernel));
    const char *name = ambi_lasting_name(kernel.name);
    kernel_state *state = name ? calloc(1, sizeof *state) : NULL;
    if (!state) return ambi_fail_host_memory();
    state->kernel = kernel;
    state->kernel.state = state;
    state->name = name;
    ambi_status status = check(state, may_use_loader);
    ambi_sanitizer_release(state);
    if (status == AMBI_OK && !given->state) { /* Another thread may have finished while the lock was released. */
        __atomic_store_n(&given->state, state, __ATOMIC_RELEASE);
        return AMBI_OK;
    }
    ambi_lang_kernel_free(state->checked);
    free(state);
    return status;
}

static ambi_status prepare(ambi_kernel *given, bool may_use_loader, kernel_state **state) {
    *state = ambi_sanitizer_acquire(__atomic_load_n(&given->state, __ATOMIC_ACQUIRE));
    if (*state) return AMBI_OK;
    if (may_use_loader) ambi_kernels_collect(); /* It calls backends, and they their drivers. */
    ambi_lock(LOCK_KERNELS);
    ambi_status status = given->state ? AMBI_OK : make_state(given, may_use_loader);
    *state = given->state;
    ambi_unlock(LOCK_KERNELS);
    return status;
}

ambi_status ambi_kernel_prepare(ambi_kernel *given, kernel_state **state) { return prepare(given, true, state); }

ambi_status ambi_kernel_prepare_without_loader(ambi_kernel *given, kernel_state **state) {
    return prepare(given, false, state);
}

/* `variant` may be null. Constants are printed under the default modes, as they were folded. */
static ambi_status print(const ambi_kernel *kernel, const ambi_variant *variant, char **source) {
    fenv_t environment;
    (void)fegetenv(&environment);
    (void)fesetenv(FE_DFL_ENV);
    const ambi_lang_kernel *checked = kernel->state->checked;
    char *text = kernel->state->joined ? ambi_joined_print(kernel->state->joined, variant)
                 : variant             ? ambi_lang_print_variant(checked, variant)
                                       : ambi_lang_print(checked);
    (void)fesetenv(&environment);
    if (!text) return ambi_fail_host_memory();
    *source = text;
    return AMBI_OK;
}

bool ambi_kernel_find_inner_race(const ambi_launch *launch, ambi_inner_search *search) {
    return ambi_lang_find_inner_race(launch->kernel->state->checked, launch->arguments, search);
}

ambi_status ambi_kernel_source(const ambi_kernel *kernel, char **source) { return print(kernel, NULL, source); }

static ambi_status read_variant(const ambi_kernel *kernel, const ambi_variant *given, ambi_variant *read) {
    const ambi_facts *facts = kernel->state->facts;
    ambi_variant variant = {0};
    memcpy(&variant, given, given->size < sizeof variant ? given->size : sizeof variant);
    if (variant.flags & ~(uint32_t)(AMBI_VARIANT_DISJOINT | AMBI_VARIANT_MERGES_ATOMICS | AMBI_VARIANT_INNERMOST))
        return ambi_fail(AMBI_ERROR_UNSUPPORTED, "ambi %s knows no variant with the flags %#x", ambi_version(),
                         variant.flags);
    for (uint32_t p = 0; p < 64; p++)
        if (variant.promoted >> p & 1 && !(variant.flags & AMBI_VARIANT_DISJOINT && p < facts->pointer_count &&
                                           facts->pointers[p].use & AMBI_USE_PROMOTABLE))
            return ambi_fail(AMBI_ERROR_ARGUMENT, "pointer %u of kernel %s cannot be promoted", p, kernel->name);
    if (variant.team & (variant.team - 1) || (variant.team ? variant.promoted : variant.fixed))
        return ambi_fail(AMBI_ERROR_ARGUMENT,
                         "a team is a power of two; only one may fix arguments, and none promotes");
    *read = variant;
    return AMBI_OK;
}

ambi_status ambi_kernel_survey_teams(const ambi_kernel *kernel, const ambi_variant *given, ambi_teams *teams) {
    ambi_variant variant = {0};
    ambi_teams found = {0};
    AMBI_TRY(read_variant(kernel, given, &variant));
    if (variant.team && kernel->state->checked && !ambi_lang_survey_teams(kernel->state->checked, &variant, &found))
        return ambi_fail_host_memory();
    found.size = teams->size < sizeof found ? teams->size : (uint32_t)sizeof found;
    memcpy(teams, &found, found.size);
    return AMBI_OK;
}

ambi_status ambi_kernel_variant_source(const ambi_kernel *kernel, const ambi_variant *given, char **source) {
    ambi_variant variant = {0};
    ambi_teams teams = {.size = sizeof teams};
    AMBI_TRY(read_variant(kernel, given, &variant));
    AMBI_TRY(ambi_kernel_survey_teams(kernel, given, &teams));
    if (variant.team && !(teams.flags & AMBI_TEAMS_SPREAD))
        return ambi_fail(AMBI_ERROR_UNSUPPORTED, "kernel %s has no inner loop that a team can share", kernel->name);
    return print(kernel, &variant, source);
}

void ambi_kernel_note_variant(const ambi_kernel *kernel, const char *variant) {
    ambi_profile_variant(variant);
    if (!ambi_setting_number(VARIABLE_VERBOSE)) return;
    const char **seen = kernel->state->variants, **end = seen + MAX_VARIANTS;
    ambi_lock(LOCK_KERNELS);
    while (seen < end && *seen && strcmp(*seen, variant) != 0) seen++;
    bool is_new = seen < end && !*seen;
    if (is_new) *seen = variant;
    ambi_unlock(LOCK_KERNELS);
    if (is_new) ambi_verbose("kernel %s runs as %s", kernel->name, variant);
}

void ambi_kernels_visit(bool (*visit)(const ambi_kernel *kernel, const ambi_facts *facts, void *context),
                        void *context) {
    size_t count = 0;
    ambi_kernel **kernels = copy_list(&count);
    for (size_t k = 0; k < count; k++) {
        kernel_state *state = NULL;
        if (ambi_kernel_prepare(kernels[k], &state) == AMBI_OK && !visit(&state->kernel, state->facts, context)) break;
    }
    free((void *)kernels);
}

ambi_status ambi_check_kernels(void) {
    ambi_call_begin(__func__);
    size_t count = 0;
    ambi_kernel **kernels = copy_list(&count);
    if (!kernels) return ambi_report(ambi_fail_host_memory());
    ambi_status result = AMBI_OK;
    for (size_t k = 0; k < count; k++) {
        kernel_state *state = NULL;
        ambi_call_begin(__func__); /* The handler may have made calls of its own. */
        ambi_status status = ambi_report(ambi_kernel_prepare(kernels[k], &state));
        if (status != AMBI_OK) result = status;
    }
    free((void *)kernels);
    return result;
}

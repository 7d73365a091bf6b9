/* Compiling with NVRTC. */
#include "nvrtc_library.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char ambi_gpu_compiler_name[] = "NVRTC", ambi_gpu_target_prefix[] = "sm_";

const int *ambi_gpu_compiler_targets(const gpu_compiler *compiler) { return compiler->targets; }

static ambi_status explain(const nvrtc_library *nvrtc, nvrtcProgram program, nvrtcResult result, const char *name) {
    size_t bytes = 0;
    char *log = nvrtc->GetProgramLogSize(program, &bytes) == NVRTC_SUCCESS ? calloc(bytes + 1, 1) : NULL;
    if (log) nvrtc->GetProgramLog(program, log);
    ambi_status status = ambi_gpu_services->fail(
        AMBI_ERROR_COMPILE, (int)result,
        "NVRTC could not compile kernel %s (%s). ambi accepted it, so this is ambi's fault; please report it.\n%s",
        name, nvrtc->GetErrorString(result), log ? log : "");
    free(log);
    return status;
}

static ambi_status extract(const nvrtc_library *nvrtc, nvrtcProgram program, bool as_ptx, const char *name,
                           gpu_image *made) {
    size_t bytes = 0;
    nvrtcResult result = (as_ptx ? nvrtc->GetPTXSize : nvrtc->GetCUBINSize)(program, &bytes);
    if (result != NVRTC_SUCCESS) return explain(nvrtc, program, result, name);
    char *data = malloc(bytes + 1);
    if (!data) return NO_HOST_MEMORY();
    result = (as_ptx ? nvrtc->GetPTX : nvrtc->GetCUBIN)(program, data);
    if (result != NVRTC_SUCCESS) {
        free(data);
        return explain(nvrtc, program, result, name);
    }
    *made = (gpu_image){data, bytes};
    return AMBI_OK;
}

/* NVRTC reads and writes numbers as the locale does, and is kept from changing the program's (imports.c). */
static nvrtcResult compile_in_c_locale(const nvrtc_library *nvrtc, nvrtcProgram program, int count,
                                       const char *const *options) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return NVRTC_ERROR_OUT_OF_MEMORY;
    locale_t before = uselocale(plain);
    nvrtcResult result = nvrtc->CompileProgram(program, count, options);
    uselocale(before);
    freelocale(plain);
    return result;
}

typedef struct question {
    bool (*is_cancelled)(void *context);
    void *context;
} question;

static int ask(void *payload, void *reserved) {
    const question *self = payload;
    (void)reserved;
    return self->is_cancelled(self->context);
}

/* Against the faults in negation.c and upper_halves.c. The first two cost little but a second compilation; the third is
 * the last resort. */
enum { KEEPS_PROMOTED = 1 << 0, HIDES_NARROWING = 1 << 1, IS_UNOPTIMISED = 1 << 2 };

static unsigned precautions_for(const gpu_compilation *asked, const char *ptx, unsigned taken) {
    unsigned needed = taken;
    const bool adds_to_halves = ambi_cuda_adds_to_upper_halves(ptx);
    if (ambi_cuda_subtracts_shorts(ptx) && strstr(asked->source, "AMBI_PROMOTED")) needed |= KEEPS_PROMOTED;
    if (adds_to_halves) needed |= HIDES_NARROWING;
    return needed == taken && (adds_to_halves || ambi_cuda_negates_shorts(ptx)) ? taken | IS_UNOPTIMISED : needed;
}

/* If the code needs more precautions than are given, it adds them and makes no image. */
static ambi_status compile(const nvrtc_library *nvrtc, const gpu_compilation *asked, unsigned *precautions,
                           question *cancelling, gpu_image *made) {
    const unsigned taken = *precautions;
    static const char *const arithmetic_options[] = {
        [GPU_EXACT] = "--fmad=false", [GPU_CONTRACTED] = "--fmad=true", [GPU_FAST] = "--use_fast_math"};
    const nvrtc_output output = ambi_cuda_nvrtc_output(nvrtc, asked->target);
    char architecture[40];
    snprintf(architecture, sizeof architecture, "-arch=%s_%d", output.is_ptx ? "compute" : "sm", output.target);
    const char *options[11] = {architecture, arithmetic_options[asked->arithmetic], "--std=c++17", "-default-device",
                               "-w"};
    int count = 5;
    if (nvrtc->version >= 12040) options[count++] = "--minimal";
    if (nvrtc->version >= 12090) options[count++] = "--no-cache"; /* Its own cache would start the driver. */
    if (asked->is_on_own_thread) options[count++] = "--modify-stack-limit=false"; /* That is the whole process's. */
    if (taken & KEEPS_PROMOTED) options[count++] = "-DAMBI_PROMOTED=ambi_opaque";
    if (taken & HIDES_NARROWING) options[count++] = "-DAMBI_NARROWED=ambi_opaque";
    if (taken & IS_UNOPTIMISED) options[count++] = "--ptxas-options=-O0";

    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc->CreateProgram(&program, asked->source, "kernel.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS)
        return FAIL(AMBI_ERROR_COMPILE, "nvrtcCreateProgram: %s", nvrtc->GetErrorString(result));
    if (nvrtc->SetFlowCallback) (void)nvrtc->SetFlowCallback(program, ask, cancelling);
    result = compile_in_c_locale(nvrtc, program, count, options);
    gpu_image ptx = {0};
    ambi_status status = result == NVRTC_SUCCESS ? extract(nvrtc, program, true, asked->name, &ptx)
                                                 : explain(nvrtc, program, result, asked->name);
    if (ptx.data) *precautions = precautions_for(asked, ptx.data, taken);
    if (ptx.data && *precautions == taken) status = extract(nvrtc, program, output.is_ptx, asked->name, made);
    free(ptx.data);
    nvrtc->DestroyProgram(&program);
    return status;
}

ambi_status ambi_gpu_compile(const gpu_compiler *compiler, const gpu_compilation *asked,
                             bool (*is_cancelled)(void *context), void *context, gpu_image *made) {
    question cancelling = {is_cancelled, context};
    unsigned precautions = 0;
    *made = (gpu_image){0};
    while (!made->data) {
        const ambi_status status = compile(compiler, asked, &precautions, &cancelling, made);
        if (status != AMBI_OK) return status;
    }
    if (precautions)
        ambi_gpu_services->log("kernel %s %s, so it is %s", asked->name,
                               precautions & HIDES_NARROWING ? "multiplies a narrowed number in 64 bits"
                                                             : "subtracts in 16 bits",
                               precautions & IS_UNOPTIMISED ? "assembled without optimisation" : "kept to 32");
    return AMBI_OK;
}

/* Compiles the standard input with NVRTC, as the CUDA backend does. It needs no GPU. */
#include <nvrtc.h>
#include <stdio.h>

int main(void) {
    static char source[1 << 22], log[1 << 22];
    static const char *const options[] = {"--std=c++17", "--fmad=false", "-default-device", "-arch=sm_80"};
    nvrtcProgram program = NULL;
    size_t log_bytes = 0;
    if (fread(source, 1, sizeof source - 1, stdin) == 0) return 1;
    if (nvrtcCreateProgram(&program, source, "printed.cu", 0, NULL, NULL) != NVRTC_SUCCESS) return 1;
    nvrtcResult result = nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
    if (result != NVRTC_SUCCESS && nvrtcGetProgramLogSize(program, &log_bytes) == NVRTC_SUCCESS &&
        log_bytes <= sizeof log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS)
        fputs(log, stderr);
    nvrtcDestroyProgram(&program);
    return result != NVRTC_SUCCESS;
}

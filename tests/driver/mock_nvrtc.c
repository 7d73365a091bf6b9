/* An NVRTC of version MOCK_VERSION, as 12040, that knows the list TARGETS. Its code is the option that named the
 * target. Like 12.0, it resets the locale. Like all, it calls the loader and adds an exit handler in its first
 * compilation.
 *
 * A source that has the text of MOCK_NVRTC_HOLD takes until it is cancelled, and adds a byte to the file `held`. One
 * that has the text of MOCK_NVRTC_FAIL fails. The text of MOCK_NVRTC_CODE ends all code. */
#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-non-const-parameter,clang-diagnostic-missing-prototypes): NVRTC's own interface. */
#ifndef MOCK_VERSION
#define MOCK_VERSION 12000
#define TARGETS 90
#endif

typedef struct program {
    char code[64];
    bool holds, fails;
    int (*is_cancelled)(void *, void *);
    void *payload;
} program;

static const int targets[] = {TARGETS};
static atomic_int compiling;

static void destroy_state(void) {
    if (compiling) abort();
}

__attribute__((constructor)) static void make_state(void) { (void)atexit(destroy_state); }

static bool has_text_of(const char *source, const char *variable) {
    const char *text = getenv(variable);
    return text && strstr(source, text);
}

int nvrtcVersion(int *major, int *minor) { return *major = MOCK_VERSION / 1000, *minor = MOCK_VERSION % 1000 / 10, 0; }
int nvrtcGetNumSupportedArchs(int *count) { return *count = sizeof targets / sizeof *targets, 0; }
int nvrtcGetSupportedArchs(int *list) { return memcpy(list, targets, sizeof targets), 0; }
const char *nvrtcGetErrorString(int result) { return result ? "failed" : "fine"; }
int nvrtcDestroyProgram(program **self) { return free(*self), 0; }

int nvrtcCreateProgram(program **self, const char *source) {
    if (!(*self = malloc(sizeof **self))) return 1;
    **self =
        (program){.holds = has_text_of(source, "MOCK_NVRTC_HOLD"), .fails = has_text_of(source, "MOCK_NVRTC_FAIL")};
    return 0;
}

int nvrtcSetFlowCallback(program *self, int (*is_cancelled)(void *, void *), void *payload) {
    return self->is_cancelled = is_cancelled, self->payload = payload, 0;
}

static void hold(const program *self) {
    const int file = open("held", O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(file, ".", 1) != 1 || close(file) != 0) abort();
    while (!self->is_cancelled(self->payload, NULL)) usleep(1000);
}

int nvrtcCompileProgram(program *self, int count, const char *const *options) {
    static atomic_flag has_compiled = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_compiled) && (!dlopen(NULL, RTLD_NOW) || atexit(destroy_state) != 0)) abort();
    compiling++;
    setlocale(LC_NUMERIC, "C");
    const char *rest = getenv("MOCK_NVRTC_CODE");
    snprintf(self->code, sizeof self->code, ".target %s %s", count ? options[0] : "", rest ? rest : "");
    fprintf(stderr, "mock %d: %s\n", MOCK_VERSION, self->code);
    if (self->holds) hold(self);
    compiling--;
    return self->holds || self->fails;
}

#define OUTPUT(kind)                                                                                            \
    int nvrtcGet##kind##Size(const program *self, size_t *bytes) { return *bytes = strlen(self->code) + 1, 0; } \
    int nvrtcGet##kind(const program *self, char *to) { return memcpy(to, self->code, strlen(self->code) + 1), 0; }
OUTPUT(ProgramLog)
OUTPUT(CUBIN)
OUTPUT(PTX)
/* NOLINTEND(readability-non-const-parameter,clang-diagnostic-missing-prototypes) */

/* Finding out whether this process can step itself. */
#include "step.h"

#ifdef __x86_64__

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static volatile sig_atomic_t trapped;

/* A debugger would stop at every trap. */
static bool may_be_traced(void) {
    FILE *file = fopen("/proc/self/status", "re");
    if (!file) return true;
    char line[256];
    bool alone = false;
    while (!alone && fgets(line, sizeof line, file)) alone = strcmp(line, "TracerPid:\t0\n") == 0;
    fclose(file);
    return !alone;
}

static void on_trap(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    trapped = true;
    set_stepping(context, false);
}

/* Valgrind, for one, ignores the flag. */
static bool traps_arrive(void) {
    struct sigaction ours = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, before;
    sigaction(SIGTRAP, &ours, &before);
    start_stepping();
    sigaction(SIGTRAP, &before, NULL);
    return trapped;
}

bool ambi_strict_can_step(void) {
    static enum { UNKNOWN, NO, YES } answer;
    sigset_t blocked;
    if (answer == NO || pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || sigismember(&blocked, SIGTRAP)) return false;
    /* ThreadSanitizer runs code of its own round every handler. */
    if (answer == UNKNOWN)
        answer = !dlsym(RTLD_DEFAULT, "__tsan_init") && !may_be_traced() && traps_arrive() ? YES : NO;
    return answer == YES;
}

#else

bool ambi_strict_can_step(void) { return false; }

#endif

/* Preloaded, it gives a thousand cores to the process that LAUNCHER names, and to a thread that asks for all. */
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local bool has_asked_for_all;

/* NOLINTBEGIN(readability-inconsistent-*) */
int sched_setaffinity(pid_t process, size_t bytes, const cpu_set_t *set) {
    has_asked_for_all = CPU_COUNT_S(bytes, set) == CPU_SETSIZE;
    return has_asked_for_all ? 0 : (int)syscall(SYS_sched_setaffinity, process, bytes, set);
}

int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t *set) {
    const char *launcher = getenv("LAUNCHER");
    CPU_ZERO_S(bytes, set);
    if (!has_asked_for_all && (!launcher || process != strtol(launcher, NULL, 10)))
        return syscall(SYS_sched_getaffinity, process, bytes, set) < 0 ? -1 : 0;
    for (size_t core = 0; core < 1000; core++) CPU_SET_S(core, bytes, set);
    return 0;
}
/* NOLINTEND(readability-inconsistent-*) */

/* The process's place in a parallel job, as its launcher describes it. */
#include "process.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number that a variable starts with, or -1. */
static int number_in(const char *name) {
    const char *text = getenv(name);
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : -1;
    return end != text && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

static int first_number(const char *const *names) {
    while (*names && number_in(*names) < 0) names++;
    return *names ? number_in(*names) : -1;
}

/* Slurm's variables come last: ranks that mpirun starts inherit the batch shell's. */

int ambi_local_rank(void) {
    static const char *const names[] = {"LOCAL_RANK",
                                        "OMPI_COMM_WORLD_LOCAL_RANK",
                                        "MV2_COMM_WORLD_LOCAL_RANK",
                                        "MVP_COMM_WORLD_LOCAL_RANK",
                                        "MPI_LOCALRANKID",
                                        "PALS_LOCAL_RANKID",
                                        "PMI_LOCAL_RANK",
                                        "FLUX_TASK_LOCAL_ID",
                                        "SLURM_LOCALID",
                                        NULL};
    return first_number(names);
}

int ambi_world_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK",    "PMI_RANK",
                                        "PALS_RANKID",          "FLUX_TASK_RANK",      "SLURM_PROCID", NULL};
    return first_number(names);
}

/* Slurm lists each node's tasks in turn, as in "4(x2),3". */
static int slurm_tasks(const char *name) {
    long node = number_in("SLURM_NODEID");
    for (const char *item = getenv(name); item; item = strchr(item, ',') ? strchr(item, ',') + 1 : NULL) {
        char *end = NULL;
        const long tasks = strtol(item, &end, 10), nodes = strncmp(end, "(x", 2) == 0 ? strtol(end + 2, NULL, 10) : 1;
        if (end == item || tasks < 0 || tasks > INT_MAX || nodes < 1) break;
        if (node < nodes) return (int)tasks;
        node -= nodes;
    }
    return -1;
}

/* Flux gives only the job's totals, and spreads tasks as evenly as their resources allow. */
static int flux_tasks(const char *name) {
    const int own = number_in(name), tasks = number_in("FLUX_JOB_SIZE"), nodes = number_in("FLUX_JOB_NNODES");
    if (own < 0 || tasks < 1 || nodes < 1) return -1;
    const int even = (tasks - 1) / nodes + 1;
    return own < even || own >= tasks ? even : own + 1;
}

/* Whether the process was started with the variable, at the value that it has here. */
static bool was_started_with(pid_t process, const char *name) {
    char path[64], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%ld/environ", (long)process);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    const size_t length = strlen(name);
    const char *value = getenv(name);
    bool found = false;
    for (size_t room = 0; value && !found && getdelim(&entry, &room, '\0', file) > 0;)
        found = strncmp(entry, name, length) == 0 && entry[length] == '=' && strcmp(entry + length + 1, value) == 0;
    free(entry);
    fclose(file);
    return found;
}

/* 0 if it cannot be seen. */
static pid_t parent_of(pid_t process) {
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%ld/status", (long)process);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    pid_t parent = 0;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "PPid:", 5) == 0) parent = (pid_t)strtol(line + 5, NULL, 10);
    fclose(file);
    return parent;
}

/* A thread that asks for every core gets those of its cpuset. */
static int cpuset_cores(void) {
    cpu_set_t own, all;
    memset(&all, 0xff, sizeof all);
    if (sched_getaffinity(0, sizeof own, &own) != 0 || sched_setaffinity(0, sizeof all, &all) != 0) return 0;
    const int count = sched_getaffinity(0, sizeof all, &all) == 0 ? CPU_COUNT(&all) : 0;
    sched_setaffinity(0, sizeof own, &own);
    return count;
}

/* The launcher may use all the cores of the node's ranks. It is the nearest ancestor that was not itself given the
 * rank's variable: a script or a profiler in between was, and has only the rank's cores. A container may hide it. */
static int launcher_cores(const char *variable) {
    pid_t launcher = getppid();
    while (launcher > 0 && was_started_with(launcher, variable)) launcher = parent_of(launcher);
    if (launcher <= 0) return cpuset_cores();
    cpu_set_t allowed;
    return sched_getaffinity(launcher, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
}

node_share ambi_node_share(void) {
    static const struct {
        const char *variable;
        int (*ranks)(const char *variable);
    } launchers[] = {{"LOCAL_WORLD_SIZE", number_in},
                     {"OMPI_COMM_WORLD_LOCAL_SIZE", number_in},
                     {"MV2_COMM_WORLD_LOCAL_SIZE", number_in},
                     {"MVP_COMM_WORLD_LOCAL_SIZE", number_in},
                     {"MPI_LOCALNRANKS", number_in},
                     {"PALS_LOCAL_SIZE", number_in},
                     {"PMI_LOCAL_SIZE", number_in},
                     {"FLUX_TASK_LOCAL_ID", flux_tasks},
                     {"SLURM_STEP_TASKS_PER_NODE", slurm_tasks}};
    /* A wrapper may copy its launcher's count to the first of these, so the next one serves if it agrees. */
    int ranks = -1;
    const char *variable = NULL;
    for (size_t l = 0; l < sizeof launchers / sizeof *launchers; l++) {
        const int given = launchers[l].ranks(launchers[l].variable);
        if (given < 0) continue;
        if (!variable || given == ranks) ranks = given, variable = launchers[l].variable;
        if (l) break;
    }
    return (node_share){variable ? ranks : 0, ranks > 1 ? launcher_cores(variable) : 0};
}

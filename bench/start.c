/* What a kernel's first launch costs in a new process, with the cache empty and then full. */
#include "bench.h"

#include <dirent.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_loaded_nvrtc(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];
    bool found = !maps;
    while (!found && fgets(line, sizeof line, maps)) found = strstr(line, "libnvrtc") != NULL;
    if (maps) fclose(maps);
    return found;
}

/* Prints the mean time of some first launches, and whether NVRTC was needed. */
int start_up_child(void) {
    action *const launches[] = {ours_triad_f64, ours_triad_f32, ours_triad_u8, ours_roots,
                                ours_sum_f64,   ours_sum_f32,   ours_dot_f64,  ours_dot_f32};
    const size_t count = sizeof launches / sizeof *launches;
    w.count = 64;
    void **arrays[] = {&w.x, &w.y, &w.out, &w.sums};
    for (size_t a = 0; a < 4; a++) ambi_fill(NULL, *arrays[a] = ambi_alloc(NULL, 512), 0, 512);
    AMBI_CHECK(ambi_sync(NULL));
    double start = now();
    for (size_t l = 0; l < count; l++) launches[l]();
    AMBI_CHECK(ambi_sync(NULL));
    printf("%.9f %d\n", (now() - start) / (double)count, has_loaded_nvrtc());
    return EXIT_SUCCESS;
}

static bool run_child(double *seconds, bool *compiled) {
    int ends[2], status = 1;
    if (pipe(ends) != 0) return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    if (posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *[]){"gpu", "--start-up", NULL}, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char answer[64] = "", *rest = NULL;
    bool answered = read(ends[0], answer, sizeof answer - 1) > 0;
    close(ends[0]);
    *seconds = strtod(answer, &rest);
    *compiled = strtol(rest, NULL, 10) != 0;
    return answered && status == 0;
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

void bench_start_up(void) {
    const row self = {.name = "warm start, a kernel (target: 1 ms, no NVRTC)", .baseline = "ambi, cold cache"};
    char folder[] = "/tmp/ambi-bench-XXXXXX";
    if (!bench_wants(self.name)) return;
    double cold = 0, warm = 0;
    bool cold_compiled = false, warm_compiled = true;
    bool ran = mkdtemp(folder) && setenv("AMBI_CACHE_DIR", folder, 1) == 0 && run_child(&cold, &cold_compiled) &&
               run_child(&warm, &warm_compiled);
    remove_folder(folder);
    bench_print(&self, warm, cold, ran && cold_compiled && !warm_compiled);
}

/* With -DMODULE, a module that launches a kernel. Without, a program that knows nothing of ambi and reloads it. */
#ifdef MODULE
#include <ambi.h>

AMBI_KERNEL(count, (int i), (AMBI_SUM(int, total)), { *total += 1; })

__attribute__((visibility("default"))) int count_to(int n);

int count_to(int n) {
    int total = 0;
    ambi_for_each(NULL, n, count, &total);
    return total;
}
#else
#include <dlfcn.h>
#include <time.h>

int main(int argc, char **argv) {
    enum { COUNT = 1000000 };
    for (int round = 0; round < 2; round++) {
        void *module = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
        int (*count_to)(int) = NULL;
        if (module) *(void **)&count_to = dlsym(module, "count_to");
        if (!count_to || count_to(COUNT) != COUNT || dlclose(module) != 0) return 1;
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    return 0;
}
#endif

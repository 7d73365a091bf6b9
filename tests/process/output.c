/* What kernels print, and launches while the process exits. */
#include "native.h"
#include "scenario.h"

AMBI_KERNEL(talk, (int i), (const char *word), { printf("item %d: 100%% %5s\n", i, word); })

/* The arguments are the lines of a launch, the length of the word in each, and the launches. The last has no wait. */
SCENARIO(print_lines) {
    const size_t length = strtoul(arguments[1], NULL, 10);
    char *word = ambi_alloc(NULL, length + 1);
    ambi_fill(NULL, word, 'w', length);
    ambi_fill(NULL, word + length, 0, 1);
    for (long launch = strtol(arguments[2], NULL, 10); launch > 0; launch--) {
        EXPECT_OK(ambi_sync(NULL));
        EXPECT_OK(ambi_for_each(NULL, (int)strtol(arguments[0], NULL, 10), talk, word));
    }
}

AMBI_KERNEL(last_words, (int i), (AMBI_SUM(int, total)), { *total += 3 * i; })

static void launch_late(void) {
    int total = 0;
    puts(ambi_status_name(ambi_for_each(NULL, 100, last_words, &total)));
}

/* The argument says how much comes before the handler is registered: 0 nothing, 1 the driver, 2 a compilation too. */
SCENARIO(launch_at_exit) {
    if (arguments[0][0] == '0') EXPECT(atexit(launch_late) == 0);
    EXPECT_OK(ambi_device_initialize(NULL));
    if (arguments[0][0] == '1') EXPECT(atexit(launch_late) == 0);
    EXPECT_OK(launches(NULL));
    if (arguments[0][0] == '2') EXPECT(atexit(launch_late) == 0);
}

static void print_late(void) { EXPECT_OK(ambi_for_each(NULL, 2, talk, (const char *)ambi_clone(NULL, "w", 2))); }

SCENARIO(print_at_exit) {
    EXPECT(ambi_sync(NULL) == AMBI_OK && atexit(print_late) == 0);
    print_late();
}

SCENARIO(print_between_native_waits) {
    enter_primary_context();
    const char *word = ambi_clone(NULL, "w", 2);
    for (int launch = 0; launch < 3; launch++) {
        EXPECT_OK(ambi_for_each(NULL, 3000, talk, word));
        EXPECT(cu.CtxSynchronize() == 0);
    }
}

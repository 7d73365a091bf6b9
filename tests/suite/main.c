/* Runs the suite. Check forks each test, so nothing here may touch a backend. */
#include "suite.h"

#include <stdlib.h>
#include <string.h>

static Suite *suite;

void suite_add(const char *file, const TTest *test) {
    static TCase *tests;
    static const char *last_file;
    if (!suite) suite = suite_create("ambi");
    if (!last_file || strcmp(file, last_file) != 0) {
        const char *slash = strrchr(file, '/');
        tests = tcase_create(slash ? slash + 1 : file);
        tcase_set_timeout(tests, 300);
        suite_add_tcase(suite, tests);
        last_file = file;
    }
    tcase_add_test(tests, test);
}

int main(void) {
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

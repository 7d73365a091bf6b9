/* Running a test's body in a child process, and judging the outcome. */
#include "program.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_BYTES = 16384, FAILED_REQUIREMENT = 3 };

static FILE *marks;

void mark_line(const char *file, int line) {
    fprintf(marks, "%s:%d\n", file, line);
    fflush(marks);
}

void require_at(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: not so: %s\n", line, condition);
    _exit(FAILED_REQUIREMENT);
}

/* Leaves the backend none. Returns whether there were any. */
static bool take_all_keys(void) {
    int count = 0;
#ifdef PKEY_DISABLE_ACCESS
    while (pkey_alloc(0, 0) >= 0) count++;
#endif
    return count > 0;
}

static void run_once(void (*body)(void), int status, const char *wording) {
    FILE *output = tmpfile();
    marks = tmpfile();
    ck_assert(output && marks);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        AMBI_CHECK(ambi_select("strict"));
        body();
        exit(EXIT_SUCCESS);
    }
    int outcome = 0;
    ck_assert_int_eq(waitpid(child, &outcome, 0), child);
    char text[OUTPUT_BYTES] = "", line[1024];
    ck_assert(pread(fileno(output), text, sizeof text - 1, 0) >= 0);
    int ending = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -WTERMSIG(outcome);
    ck_assert_msg(ending == status, "it ended with %d, not %d:\n%.1500s", ending, status, text);

    snprintf(line, sizeof line, status == 1 ? "%s*" : "%s", wording);
    ck_assert_msg(fnmatch(line, text, FNM_NOESCAPE) == 0, "wanted \"%s\", got:\n%.1500s", wording, text);
    ck_assert_int_eq(fseek(marks, 0, SEEK_SET), 0);
    int marked = 0;
    for (; fgets(line, sizeof line, marks); marked++)
        ck_assert_msg(strstr(text, line), "the report does not name %s%.1500s", line, text);
    ck_assert_msg(marked || status != 1, "the test marks no line");
    fclose(marks);
    fclose(output);
}

void judge(void (*body)(void), int status, const char *wording) {
    run_once(body, status, wording);
    if (take_all_keys()) run_once(body, status, wording);
}

int *zeros(size_t count) {
    int *array = ambi_alloc(NULL, count * sizeof *array);
    AMBI_CHECK(ambi_fill(NULL, array, 0, count * sizeof *array));
    AMBI_CHECK(ambi_sync(NULL));
    return array;
}

AMBI_KERNEL(count_up, (int i), (int *y), { y[i] = i; })

int *numbers(size_t count) {
    int *array = ambi_alloc(NULL, count * sizeof *array);
    AMBI_CHECK(ambi_for_each(NULL, count, count_up, array));
    AMBI_CHECK(ambi_sync(NULL));
    return array;
}

int element(const int *array, size_t index) {
    int value = 0;
    AMBI_CHECK(ambi_download(NULL, &value, array + index, sizeof value));
    return value;
}

int peek(const volatile int *at) { return *at; }

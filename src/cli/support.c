/* What both commands build on: memory, lists of words, files and child processes. */
#include "support.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 127, EXIT_BY_SIGNAL = 128 };

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list values) {
    fflush(stdout);
    fprintf(stderr, "%s: ", command_name);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
}

void complain(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
}

void die(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    exit(EXIT_FAILURE);
}

/* ---- Memory ---- */

/* Volatile, or the compiler drops the list, and a leak checker then reports all that it held. */
static struct kept {
    void *memory;
    struct kept *earlier;
} *volatile kept;

void *keep(void *memory) {
    struct kept *entry = memory ? malloc(sizeof *entry) : NULL;
    if (!entry) die("out of memory");
    *entry = (struct kept){memory, kept};
    kept = entry;
    return memory;
}

void *allocate(size_t count, size_t size) { return keep(calloc(count ? count : 1, size)); }

void *grow(void *array, size_t count, size_t size) {
    bool is_full = (count & (count - 1)) == 0;
    if (!is_full) return array;
    void *larger = allocate(2 * count + 2, size);
    return count ? memcpy(larger, array, count * size) : larger;
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return keep(length < 0 ? NULL : text);
}

FILE *draft_open(draft *self) {
    self->out = open_memstream(&self->text, &self->length);
    if (!self->out) die("out of memory");
    return self->out;
}

char *draft_close(draft *self) {
    bool failed = ferror(self->out);
    return keep(fclose(self->out) != 0 || failed ? NULL : self->text);
}

/* ---- Words ---- */

void add_word(words *list, const char *word) {
    list->at = (const char **)grow((void *)list->at, list->count, sizeof *list->at);
    list->at[list->count++] = word;
}

void add_words(words *list, words more) {
    for (size_t w = 0; w < more.count; w++) add_word(list, more.at[w]);
}

bool has_word(words list, const char *word) {
    for (size_t w = 0; w < list.count; w++)
        if (strcmp(list.at[w], word) == 0) return true;
    return false;
}

words split_words(const char *text) {
    words list = {0};
    char *to = allocate(strlen(text) + 1, 1);
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (!*text) return list;
        add_word(&list, to);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                *to++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *to++ = *text;
        }
        *to++ = '\0';
    }
}

bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

bool is_among(const char *word, const char *list) {
    for (size_t length = strlen(word); *list; list = strchr(list, ' ') + 1)
        if (strcspn(list, " ") == length && strncmp(list, word, length) == 0) return true;
    return false;
}

/* ---- Files ---- */

static bool copy_stream(int from, FILE *to) {
    char block[1 << 16];
    ssize_t got = 0;
    while ((got = read(from, block, sizeof block)) > 0) fwrite(block, 1, (size_t)got, to);
    return got == 0;
}

char *read_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    draft contents;
    bool is_whole = copy_stream(file, draft_open(&contents));
    int cause = errno;
    close(file);
    char *text = draft_close(&contents);
    errno = cause;
    return is_whole ? text : NULL;
}

/* Its number is high, as make's job server may name low ones that it has closed. */
int scratch_file(void) {
    enum { LEAST = 32 };
    int low = memfd_create(command_name, MFD_CLOEXEC), file = low < 0 ? -1 : fcntl(low, F_DUPFD, LEAST);
    if (file < 0) die("cannot make a temporary file: %s", strerror(errno));
    close(low);
    return file;
}

/* By this process's number, so that it works for a child that has closed what it inherited. */
char *scratch_path(int file) {
    char self[32] = "";
    if (readlink("/proc/self", self, sizeof self - 1) < 0) die("/proc must be mounted: %s", strerror(errno));
    return format_text("/proc/%s/fd/%d", self, file);
}

void copy_file(int from, int to) {
    FILE *out = fopen(scratch_path(to), "we");
    if (!out || !copy_stream(from, out) || fclose(out) != 0) die("cannot copy the input: %s", strerror(errno));
}

/* ---- Processes ---- */

static _Noreturn void cannot_run(words command, int cause) {
    complain("cannot run \"%s\": %s", command.at[0], strerror(cause));
    exit(EXIT_CANNOT_RUN);
}

int run_command(words command, int output, int errors) {
    signal(SIGCHLD, SIG_DFL); /* If the parent left it ignored, there would be no status to wait for. */
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int cause = posix_spawn_file_actions_init(&actions), status = 0;
    if (!cause && output >= 0) cause = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!cause && errors >= 0) cause = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (!cause) cause = posix_spawnp(&child, command.at[0], &actions, NULL, (char *const *)command.at, environ);
    if (cause == ENOEXEC) die("cannot run \"%s\": it is no program, and has no #! line", command.at[0]);
    if (cause) cannot_run(command, cause);
    posix_spawn_file_actions_destroy(&actions);
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) cannot_run(command, errno);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_BY_SIGNAL + WTERMSIG(status);
}

void become_command(words command) {
    execvp(command.at[0], (char *const *)command.at);
    cannot_run(command, errno);
}

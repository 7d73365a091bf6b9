/* `ambi compile`: fills the cache with every kernel of a program and of the shared libraries that it links. */
#include "commands.h"
#include "image.h"

#include "core/compile.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BACKEND "cuda"

typedef struct job {
    words targets; /* Empty for every GPU that the compiler knows. */
    words names;   /* Of the kernels that are wanted. Empty for all. */
    words seen;    /* Resolved paths. */
    ambi_kernel **kernels;
    size_t kernel_count;
    bool is_incomplete; /* A file that may hold kernels could not be read. */
    bool prints_source, takes_algorithms;
} job;

/* "90", "9.0" and "sm_90" are all 90. */
static bool add_targets(words *targets, const char *list) {
    char *rest = format_text("%s", list);
    for (char *item = NULL; (item = strsep(&rest, ","));) {
        item += starts_with(item, "sm_") ? strlen("sm_") : 0;
        char *dot = strchr(item, '.');
        if (dot && strlen(dot) == 2) memmove(dot, dot + 1, 2);
        size_t digits = strspn(item, "0123456789");
        if (digits < 2 || digits > 3 || item[digits] || *item == '0') return false;
        if (!has_word(*targets, item)) add_word(targets, item);
    }
    return true;
}

/* ---- Finding the kernels ---- */

static void give_up_on(job *self, const char *path, const char *problem) {
    complain("%s %s", path, problem);
    self->is_incomplete = true;
}

static const char *resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    return resolved ? keep(resolved) : path;
}

static void add_kernel(job *self, ambi_kernel *kernel) {
    if (self->names.count && !has_word(self->names, kernel->name)) return;
    self->kernels = (ambi_kernel **)grow((void *)self->kernels, self->kernel_count, sizeof(ambi_kernel *));
    self->kernels[self->kernel_count++] = kernel;
}

/* Returns false if it cannot be read. */
static bool add_file(job *self, const char *path, contents *found) {
    const char *problem = read_image(path, found);
    if (problem) {
        give_up_on(self, path, problem);
        return false;
    }
    /* Each release has cache entries of its own. */
    if (found->release && strcmp(found->release, ambi_version()) != 0)
        die("%s is of ambi %.32s, and this is ambi %s; use that one's command", path, found->release, ambi_version());
    if (has_word(self->seen, resolve(path))) return true;
    add_word(&self->seen, resolve(path));
    for (size_t k = 0; k < found->count; k++) add_kernel(self, &found->kernels[k]);
    return true;
}

static bool uses_ambi(const contents *found) { return found->count || found->release; }

/* ldd prints "\tNAME => PATH (0x...)", "\tPATH (0x...)" or "\tNAME => not found". Returns whether it uses ambi. */
static bool add_library(job *self, const char *program, char *line) {
    char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
    if (arrow && strcmp(arrow, " => not found") == 0) {
        *arrow = '\0';
        give_up_on(self, program,
                   format_text("links %s, which cannot be found and may hold kernels; set LD_LIBRARY_PATH", line + 1));
        return false;
    }
    if (*line != '\t' || !address || !starts_with(address - 1, " (0x")) return false;
    address[-1] = '\0';
    const char *path = arrow ? arrow + strlen(" => ") : line + 1;
    contents found;
    bool is_file = arrow || access(path, F_OK) == 0; /* The kernel's vDSO is none. */
    return is_file && add_file(self, path, &found) && uses_ambi(&found);
}

/* Only the system's loader knows where it would look. It runs none of the program's code to tell. */
static bool add_libraries(job *self, const char *program) {
    words command = split_words("ldd --");
    add_word(&command, resolve(program));
    int output = scratch_file(), status = run_command(command, output, output);
    char *listing = read_file(scratch_path(output)), *rest = NULL;
    close(output);
    if (status != 0 || !listing) {
        const char *why = listing ? listing + strspn(listing, "\t") : "";
        give_up_on(self, program,
                   format_text("links libraries that ldd cannot list: %.*s", (int)strcspn(why, "\n"), why));
        return false;
    }
    bool any = false;
    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        any |= add_library(self, program, line);
    return any;
}

/* Returns whether there is anything to go on with. */
static bool add_program(job *self, const char *path) {
    contents found;
    if (!add_file(self, path, &found)) return false;
    bool links_ambi = found.needs_libraries && add_libraries(self, path);
    if (links_ambi || uses_ambi(&found)) return true;
    give_up_on(self, path, "holds no ambi kernel, and links no library that does");
    return false;
}

/* ---- Compiling them ---- */

static bool compile_kernel(ambi_kernel *kernel, words targets, bool *stored) {
    if (targets.count == 0) return ambi_kernel_compile_(kernel, BACKEND, NULL, stored) == AMBI_OK;
    for (size_t t = 0; t < targets.count; t++)
        if (ambi_kernel_compile_(kernel, BACKEND, targets.at[t], stored) != AMBI_OK) return false;
    return true;
}

typedef struct outcome {
    sem_t is_known;
    bool compiled, stored;
    char *message; /* Of the failure. */
} outcome;

/* Each thread takes the next kernel. The backend limits how many compile at once. */
typedef struct crew {
    const job *work;
    outcome *outcomes;
    atomic_size_t next;
} crew;

static void *compile_some(void *context) {
    crew *self = context;
    for (size_t k; (k = atomic_fetch_add(&self->next, 1)) < self->work->kernel_count;) {
        outcome *result = &self->outcomes[k];
        result->compiled = compile_kernel(self->work->kernels[k], self->work->targets, &result->stored);
        if (!result->compiled) result->message = strdup(ambi_last_error()->message);
        sem_post(&result->is_known);
    }
    return NULL;
}

/* Returns how many there are. */
static size_t start_threads(crew *self, pthread_t *threads) {
    cpu_set_t cores;
    const size_t most = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : CPU_SETSIZE;
    size_t count = 0;
    while (count < most && count < self->work->kernel_count &&
           pthread_create(&threads[count], NULL, compile_some, self) == 0)
        count++;
    return count;
}

static void report(const ambi_kernel *kernel, words targets, const outcome *result) {
    printf("%-6s %s (%s:%d)", result->compiled ? "ok" : "FAILED", kernel->name, kernel->body.file, kernel->body.line);
    for (size_t t = 0; result->compiled && t < targets.count; t++) printf("%s sm_%s", t ? "" : " for", targets.at[t]);
    putchar('\n');
    fflush(stdout);
    if (!result->compiled) complain("%s", without_call(keep(result->message)));
}

/* Reports them in order, and returns how many failed. */
static size_t compile_at_once(const job *self, bool *stored) {
    crew all = {.work = self, .outcomes = allocate(self->kernel_count + 1, sizeof(outcome))};
    for (size_t k = 0; k < self->kernel_count; k++) sem_init(&all.outcomes[k].is_known, 0, 0);
    pthread_t *threads = allocate(self->kernel_count + 1, sizeof *threads);
    size_t thread_count = start_threads(&all, threads), failed = 0;
    if (!thread_count) compile_some(&all);
    for (size_t k = 0; k < self->kernel_count; k++) {
        (void)TEMP_FAILURE_RETRY(sem_wait(&all.outcomes[k].is_known));
        report(self->kernels[k], self->targets, &all.outcomes[k]);
        failed += !all.outcomes[k].compiled;
        *stored |= all.outcomes[k].stored;
    }
    while (thread_count) pthread_join(threads[--thread_count], NULL);
    return failed;
}

/* A full cache makes room by dropping entries, perhaps the first kernels' for the last. */
static bool cache_holds_all(const job *self) {
    bool stored = false;
    for (size_t k = 0; k < self->kernel_count; k++)
        if (!compile_kernel(self->kernels[k], self->targets, &stored) || stored) return false;
    return true;
}

static size_t compile_all(const job *self) {
    bool stored = false;
    const size_t failed = compile_at_once(self, &stored);
    if (!failed && stored && !cache_holds_all(self))
        die("the cache cannot hold all the kernels at once; raise AMBI_CACHE_SIZE");
    return failed;
}

static size_t print_all(const job *self) {
    size_t failed = 0;
    for (size_t k = 0; k < self->kernel_count; k++) {
        ambi_kernel *kernel = self->kernels[k];
        char *source = NULL;
        if (ambi_kernel_print_(kernel, BACKEND, &source) == AMBI_OK) {
            const char *file = kernel->body.file;
            printf("// ==== kernel %s (%.*s:%d)\n%s", kernel->name, (int)strcspn(file, "\r\n"), file, kernel->body.line,
                   source);
        } else {
            complain("%s", last_failure());
            failed++;
        }
        free(source);
    }
    return failed;
}

/* ---- The command line ---- */

/* The value of `name VALUE` or `name=VALUE`, or null if that is not the next argument. */
static const char *take_value(char ***arguments, const char *name) {
    const char *word = **arguments;
    if (starts_with(word, format_text("%s=", name))) return strchr(word, '=') + 1;
    if (strcmp(word, name) != 0) return NULL;
    return (*arguments)[1] ? *++*arguments : "";
}

static int read_arguments(char **arguments, job *self, words *programs) {
    for (bool takes_options = true; *arguments; arguments++) {
        const char *word = *arguments, *value = NULL;
        if (!takes_options || *word != '-') {
            add_word(programs, word);
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (strcmp(word, "--source") == 0) {
            self->prints_source = true;
        } else if (strcmp(word, "--algorithms") == 0) {
            self->takes_algorithms = true;
        } else if ((value = take_value(&arguments, "--kernel"))) {
            if (!*value) return usage_error("--kernel takes a kernel's name");
            add_word(&self->names, value);
        } else if ((value = take_value(&arguments, "--arch"))) {
            if (!add_targets(&self->targets, value))
                return usage_error("--arch takes compute capabilities, as in 80,90, not \"%s\"", value);
        } else {
            return usage_error("compile does not take \"%s\"", word);
        }
    }
    return programs->count ? EXIT_SUCCESS : usage_error("name the program to compile");
}

static void require_named_kernels(const job *self) {
    for (size_t n = 0; n < self->names.count; n++) {
        size_t k = 0;
        while (k < self->kernel_count && strcmp(self->kernels[k]->name, self->names.at[n]) != 0) k++;
        if (k == self->kernel_count) die("there is no kernel named \"%s\"", self->names.at[n]);
    }
}

int run_compile(char **arguments) {
    job self = {0};
    words programs = {0};
    if (read_arguments(arguments, &self, &programs) != EXIT_SUCCESS) return EXIT_USAGE;
    if (report_malformed_variables()) return EXIT_FAILURE;

    bool any = false;
    for (size_t p = 0; p < programs.count; p++) any |= add_program(&self, programs.at[p]);
    if (!any) return EXIT_FAILURE;
    for (ambi_kernel *const *each = ambi_algorithm_kernels_(); self.takes_algorithms && *each; each++)
        add_kernel(&self, *each);
    require_named_kernels(&self);
    if (ambi_kernel_compile_(NULL, BACKEND, NULL, NULL) != AMBI_OK) die("%s", last_failure());
    const size_t failed = self.prints_source ? print_all(&self) : compile_all(&self);
    if (failed) die("%zu of %zu kernels failed", failed, self.kernel_count);
    if (self.kernel_count == 0) complain("there is no kernel to compile");
    return self.is_incomplete ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* `ambi compile`: fills the cache with every kernel of a program and of the shared libraries that it links. */
#include "commands.h"
#include "image.h"

#include "core/compile.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BACKEND "cuda"

typedef struct job {
    words targets; /* Empty for every GPU that the compiler knows. */
    words seen;    /* Resolved paths. */
    ambi_kernel **kernels;
    size_t kernel_count;
    bool is_incomplete; /* A file that may hold kernels could not be read. */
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
    for (size_t k = 0; k < found->count; k++) {
        self->kernels = (ambi_kernel **)grow((void *)self->kernels, self->kernel_count, sizeof(ambi_kernel *));
        self->kernels[self->kernel_count++] = &found->kernels[k];
    }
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

static void report(const ambi_kernel *kernel, words targets, bool compiled) {
    printf("%-6s %s (%s:%d)", compiled ? "ok" : "FAILED", kernel->name, kernel->body.file, kernel->body.line);
    for (size_t t = 0; compiled && t < targets.count; t++) printf("%s sm_%s", t ? "" : " for", targets.at[t]);
    putchar('\n');
    fflush(stdout);
    if (!compiled) complain("%s", last_failure());
}

/* A full cache makes room by dropping entries, perhaps the first kernels' for the last. */
static bool cache_holds_all(const job *self) {
    bool stored = false;
    for (size_t k = 0; k < self->kernel_count; k++)
        if (!compile_kernel(self->kernels[k], self->targets, &stored) || stored) return false;
    return true;
}

static int compile_all(const job *self) {
    size_t failed = 0;
    bool stored = false;
    for (size_t k = 0; k < self->kernel_count; k++) {
        bool compiled = compile_kernel(self->kernels[k], self->targets, &stored);
        report(self->kernels[k], self->targets, compiled);
        failed += !compiled;
    }
    if (failed) die("%zu of %zu kernels failed", failed, self->kernel_count);
    if (stored && !cache_holds_all(self)) die("the cache cannot hold all the kernels at once; raise AMBI_CACHE_SIZE");
    if (self->kernel_count == 0) complain("there is no kernel to compile");
    return self->is_incomplete ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_compile(char **arguments) {
    job self = {0};
    words programs = {0};
    for (bool takes_options = true; *arguments; arguments++) {
        const char *word = *arguments;
        if (!takes_options || *word != '-') {
            add_word(&programs, word);
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (strcmp(word, "--arch") == 0 || starts_with(word, "--arch=")) {
            const char *list = strchr(word, '=') ? strchr(word, '=') + 1 : arguments[1] ? *++arguments : "";
            if (!add_targets(&self.targets, list))
                return usage_error("--arch takes compute capabilities, as in 80,90, not \"%s\"", list);
        } else {
            return usage_error("compile does not take \"%s\"", word);
        }
    }
    if (programs.count == 0) return usage_error("name the program to compile");
    if (report_malformed_variables()) return EXIT_FAILURE;

    bool any = false;
    for (size_t p = 0; p < programs.count; p++) any |= add_program(&self, programs.at[p]);
    if (!any) return EXIT_FAILURE;
    if (ambi_kernel_compile_(NULL, BACKEND, NULL, NULL) != AMBI_OK) die("%s", last_failure());
    return compile_all(&self);
}

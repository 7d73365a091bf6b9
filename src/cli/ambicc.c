/* The `ambicc` wrapper: it preprocesses each C file, checks its kernels, and becomes the compiler. */
#include "embed.h"
#include "layout.h"
#include "request.h"

#include <ambi/backend.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char command_name[] = "ambicc";

static words find_compiler(void) {
    const char *setting = getenv("AMBI_CC");
    words compiler = split_words(setting ? setting : "");
    if (compiler.count == 0) return split_words(DEFAULT_COMPILER);
    if (!setting || !strchr(setting, '/') || access(setting, X_OK) != 0) return compiler;
    words path_with_spaces = {0};
    add_word(&path_with_spaces, setting);
    return path_with_spaces;
}

/* These two add what ambi.pc gives, but only where it is used: clang warns of the rest. */

static void add_compile_flags(words *command, const request *asked, layout folders) {
    if (asked->preprocesses) add_word(command, format_text("-I%s", folders.headers));
    if (asked->compiles) add_words(command, split_words(KERNEL_FLAGS));
}

static void add_link_flags(words *command, const request *asked, layout folders) {
    if (!asked->links) return;
    bool is_shared = !asked->links_statically && !*STATIC_LIBRARIES;
    add_word(command, format_text("-L%s", folders.libraries));
    if (is_shared && strchr(folders.libraries, ',')) {
        add_words(command, split_words("-Xlinker -rpath -Xlinker"));
        add_word(command, folders.libraries);
    } else if (is_shared) {
        add_word(command, format_text("-Wl,-rpath,%s", folders.libraries));
    }
    /* A library's files may refer to libambi only weakly, and must find it loaded. */
    add_words(command,
              split_words(is_shared && asked->links_library ? "-Wl,--push-state,--no-as-needed -lambi -Wl,--pop-state"
                                                            : "-lambi"));
    add_words(command, split_words(STATIC_LIBRARIES));
}

static int show(words command) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
    for (size_t w = 0; w < command.count; w++) {
        const char *word = command.at[w], *quote = *word && !word[strspn(word, plain)] ? "" : "'";
        printf("%s%s", w ? " " : "", quote);
        for (; *word; word++) printf(*word == '\'' ? "%c\\''" : "%c", *word);
        fputs(quote, stdout);
    }
    return putchar('\n') == EOF || fflush(stdout) != 0;
}

static bool is_standard_input(const char *path) { return is_among(path, "- /dev/stdin /dev/fd/0 /proc/self/fd/0 "); }

/* Each source is read more than once, so standard input becomes a file. */
static void make_rereadable(const c_source *source) {
    struct stat about;
    if (is_standard_input(source->path)) {
        int copy = scratch_file();
        copy_file(STDIN_FILENO, copy);
        if (dup2(copy, STDIN_FILENO) < 0) die("cannot copy the input: %s", strerror(errno));
        close(copy);
    } else if (stat(source->path, &about) == 0 && S_ISFIFO(about.st_mode)) {
        die("error: %s is a pipe, and cannot be read twice; give it on standard input, with -x c -", source->path);
    }
}

/* Runs the compiler on one source with the user's options and `mode`. */
static int run_on(words start, const request *asked, const c_source *source, words mode, int output, int errors) {
    words command = {0};
    add_words(&command, start);
    add_words(&command, asked->options);
    add_words(&command, mode);
    add_word(&command, "-x");
    add_word(&command, source->language);
    add_word(&command, source->path);
    int status = run_command(command, output, errors);
    if (is_standard_input(source->path)) lseek(STDIN_FILENO, 0, SEEK_SET);
    return status;
}

/* Adds the source and its kernels, or says what is wrong and returns false. Under -E nothing is wrong yet. */
static bool scan_source(words start, const request *asked, const c_source *source, const char *header, scan *found) {
    int output = scratch_file(), errors = scratch_file();
    make_rereadable(source);
    words mode = split_words("-DAMBI_SCANNING_ -E -w -include");
    add_word(&mode, header);
    int status = run_on(start, asked, source, mode, output, errors);
    const char *text = read_file(scratch_path(output)), *messages = read_file(scratch_path(errors));
    if (!text || !messages) die("cannot read the preprocessor's output: %s", strerror(errno));
    close(output);
    close(errors);

    size_t first = found->kernel_count;
    bool may_export = strcmp(source->language, "c") == 0 && !asked->packs_structs;
    if (status == 0)
        scan_file(text, source->path, asked->has_short_enums ? AMBI_HOST_SHORT_ENUMS : 0, may_export, found);
    bool is_sound = status == 0;
    for (size_t k = first; k < found->kernel_count; k++) is_sound &= !found->kernels[k].refusal;
    if (is_sound || asked->stops_at_text) return true;

    /* For code that is not C, the compiler's words are better than the front end's. */
    if (run_on(start, asked, source, split_words("-DAMBI_SYNTAX_ONLY_ -fsyntax-only -w"), -1, -1) != 0) return false;

    if (status != 0) complain("error: preprocessing %s failed with status %d\n%s", source->path, status, messages);
    for (size_t k = first; k < found->kernel_count; k++)
        if (found->kernels[k].refusal) fputs(found->kernels[k].refusal, stderr);
    return false;
}

static unsigned flags_of_any(const scan *found) {
    unsigned host = 0;
    for (size_t f = 0; f < found->file_count; f++) host |= found->files[f].host;
    return host;
}

/* Under LTO, gcc inlines a function of another file only if that has all the kernels' options. */
static bool is_inlined_elsewhere(const scan *found, const request *asked) {
    return found->exports_unshared && asked->optimizes_at_link;
}

/* gcc vectorises a kernel only if it has unrolled the body's own short loops, and can check each two planes of a
 * written array for overlap. No attribute raises these limits. An inner loop's 32 lanes must stay a loop, or the build
 * takes ten times as long. */
static void unroll_more(words *command, const scan *found, const request *asked) {
    if (flags_of_any(found) & AMBI_HOST_CLANG || !(found->kernel_count || asked->optimizes_at_link)) return;
    unsigned flags = 0;
    for (size_t k = 0; k < found->kernel_count; k++) flags |= found->kernels[k].flags;
    add_word(command, format_text("--param=max-completely-peel-times=%d", flags & AMBI_FACT_INNER_LOOPS ? 31 : 32));
    add_word(command, "--param=max-completely-peeled-insns=2000");
    add_word(command, "--param=vect-max-version-for-alias-checks=200");
}

/* gcc must build all that kernels call with the options that keep the bits, and all that they inline with the rest of
 * theirs too. The header that sets them comes first, unless a file has to define AMBI_FP_CONTRACT before it. clang
 * needs it only for fma. */
static void share_all(words *command, const scan *found, const request *asked, layout folders) {
    const unsigned host = flags_of_any(found);
    if (!(found->calls_unshared || found->exports_unshared) || (host & AMBI_HOST_CLANG && !found->exports_fma)) return;
    if (found->calls_unshared || is_inlined_elsewhere(found, asked)) add_word(command, "-DAMBI_SHARE_ALL_");
    if (host & AMBI_HOST_FP_CONTRACT) return;
    if (found->exports_fma) add_word(command, "-DAMBI_SHARE_FMA_");
    add_word(command, "-include");
    add_word(command, format_text("%s/ambi/detail/share_all.h", folders.headers));
}

/* Returns the options that must follow the user's own, whose -include may name a precompiled header. */
static words add_embedding(words *command, const request *asked, layout folders) {
    if (asked->source_count == 0) return (words){0};
    add_word(command, "-DAMBI_WRAPPED_");
    if (asked->makes_no_code) return (words){0};
    const char *header = format_text("%s/ambi/detail/embedded.h", folders.headers);
    scan found = {0};
    bool is_sound = true;
    for (size_t s = 0; s < asked->source_count; s++)
        is_sound &= scan_source(*command, asked, &asked->sources[s], header, &found);
    if (!is_sound) exit(EXIT_FAILURE);
    share_all(command, &found, asked, folders);
    unroll_more(command, &found, asked);
    return embedding_options(&found, asked, header);
}

/* As with AMBI_CC=mpicc, where mpicc is set to run ambicc. */
static void stop_endless_wrapping(void) {
    static const char mark[] = "AMBICC_RUNNING_";
    if (getenv(mark)) die("error: the compiler that ambicc runs leads back to ambicc; set AMBI_CC to a real one");
    if (setenv(mark, "1", 1) != 0) die("out of memory");
}

int main(int argc, char **argv) {
    const request asked = read_request(argv + (argc > 0));
    const layout folders = find_layout();
    words command = find_compiler();
    add_compile_flags(&command, &asked, folders);
    if (!asked.show) stop_endless_wrapping();
    const words embedding = asked.show ? (words){0} : add_embedding(&command, &asked, folders);
    add_words(&command, asked.given);
    add_words(&command, embedding);
    add_link_flags(&command, &asked, folders);
    if (asked.show) return show(command);
    become_command(command);
}

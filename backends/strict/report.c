/* Wording reports, and stopping the program. */
#include "strict.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LISTED_LEAKS = 20 };

/* A report goes out in one write, past stdio: the fault may have come from inside it, and ranks share a terminal. */
static char text[8192];
static size_t length;

__attribute__((format(printf, 1, 0))) static void add_list(const char *format, va_list values) {
    vsnprintf(text + length, sizeof text - length, format, values);
    length += strlen(text + length);
}

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...) {
    va_list values;
    va_start(values, format);
    add_list(format, values);
    va_end(values);
}

static void flush(FILE *file) {
    if (ftrylockfile(file) != 0) return;
    fflush(file);
    funlockfile(file);
}

static void send(void) {
    flush(stdout);
    flush(stderr);
    add("\n");
    ssize_t written = write(STDERR_FILENO, text, length);
    (void)written;
    length = 0;
}

static void add_action(const action *what) {
    if (what->kernel)
        add("kernel %s, launched", what->kernel);
    else
        add("%s", what->call);
    if (what->site.file && *what->site.file)
        add(" at %s:%d", what->site.file, what->site.line);
    else
        add(" at an unknown line");
}

void ambi_strict_report(const char *mistake, const char *format, ...) {
    add("ambi: strict: %s: ", mistake);
    va_list values;
    va_start(values, format);
    add_list(format, values);
    va_end(values);
    if (ambi_strict_now.call) ambi_strict_note_action("in", &ambi_strict_now);
    ambi_strict_note_stack();
}

void ambi_strict_note(const char *format, ...) {
    add("\n    ");
    va_list values;
    va_start(values, format);
    add_list(format, values);
    va_end(values);
}

void ambi_strict_note_action(const char *lead, const action *what) {
    add("\n    %s ", lead);
    add_action(what);
}

static void note_origin(const block *b) {
    static const char *const kinds[] = {[AMBI_MEMORY_DEVICE] = "device",
                                        [AMBI_MEMORY_PINNED] = "pinned",
                                        [AMBI_MEMORY_MANAGED] = "managed",
                                        [AMBI_MEMORY_MAPPED] = "mapped"};
    add("\n    %zu bytes of %s memory from ", size_of(b->data), kinds[b->kind]);
    add_action(&b->made);
}

static void note_past(const block *b) {
    note_origin(b);
    if (b->last_launch.call) ambi_strict_note_action("last used by", &b->last_launch);
    if (b->last.call && !b->last.kernel)
        ambi_strict_note_action(b->freed ? "freed by" : b->last_launch.call ? "and by" : "last used by", &b->last);
}

void ambi_strict_stop(const block *about, const char *advice) {
    if (about) note_past(about);
    if (advice) ambi_strict_note("%s", advice);
    send();
    const char *mode = ambi_strict_services->variable("AMBI_ON_ERROR");
    if (mode && strcasecmp(mode, "abort") == 0) {
        signal(SIGABRT, SIG_DFL);
        abort();
    }
    _exit(EXIT_FAILURE);
}

void ambi_strict_stop_stray(const char *who, const char *verb, const block *b, const unsigned char *at) {
    if (b->freed)
        ambi_strict_report("use after free", "%s %s freed memory, at offset %td", who, verb, at - b->data.start);
    else
        ambi_strict_report("out of bounds", "%s %s %s of a %zu-byte allocation, at offset %td", who, verb,
                           at < b->data.start ? "before the start" : "past the end", size_of(b->data),
                           at - b->data.start);
    ambi_strict_stop(b, NULL);
}

/* A child does not answer for what it inherited. */
void ambi_strict_list_leaks(void) {
    size_t count = 0, bytes = 0;
    pid_t process = getpid();
    for (int list = 0; list < 2; list++)
        for (const block *b = ambi_strict_live(list); b; b = b->next) {
            if (b->process != process) continue;
            if (count == 0) add("ambi: strict: leak: memory was never freed");
            if (count++ < LISTED_LEAKS) note_origin(b);
            bytes += size_of(b->data);
        }
    if (count > 1) ambi_strict_note("%zu bytes in %zu allocations in all", bytes, count);
    if (count) send();
}

static const char *name_refusal(const block *b, const unsigned char *pointer, const char *message) {
    const char *call = ambi_strict_now.call;
    bool releases = strcmp(call, "ambi_free") == 0 || strcmp(call, "ambi_unmap") == 0;
    if (releases) return b && b->freed ? "double free" : "invalid free";
    if (b && b->freed) return "use after free";
    if (b && (!holds(b->data, pointer) || strstr(message, "past the end"))) return "out of bounds";
    if (strstr(message, "is device memory")) return "device pointer for host memory";
    return strstr(message, "the host's") ? "host pointer for device memory" : "invalid pointer";
}

void ambi_strict_refused(ambi_backend_stream *stream, const ambi_error *error, const void *pointer) {
    (void)stream;
    ambi_strict_enter();
    const block *b = ambi_strict_find(pointer);
    const unsigned char *at = pointer;
    ambi_strict_report(name_refusal(b, at, error->message), "%s", error->message);
    if (b && at < b->data.start) ambi_strict_note("that is %td bytes before the start of", b->data.start - at);
    ambi_strict_stop(b, NULL);
}

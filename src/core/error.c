/* Wording failures, keeping each thread's last one, and handing them to the handler. */
#include "error.h"

#include "names.h"
#include "process/process.h"
#include "process/variables.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local struct {
    ambi_site site;
    const char *call;
    bool exiting;
    bool last_is_current; /* No failure has gone unreported since. */
    ambi_error view;      /* Of `last`. */
    failure pending, last;
} thread;

static ambi_error_handler *user_handler;
static void *user_context;

const char *ambi_version(void) { return PACKAGE_VERSION; }

ambi_site ambi_site_enter(const char *file, int line) {
    ambi_site before = thread.site;
    thread.site = (ambi_site){file, line};
    return before;
}

void ambi_site_leave(const ambi_site *before) { thread.site = *before; }

void ambi_call_begin(const char *name) { thread.call = name; }
const char *ambi_call_name(void) { return thread.call ? thread.call : "ambi"; }
ambi_site ambi_call_site(void) { return (ambi_site){ambi_lasting_name(thread.site.file), thread.site.line}; }
ambi_site ambi_passing_site(void) { return thread.site; }
failure *ambi_pending(void) { return &thread.pending; }

__attribute__((format(printf, 3, 0))) static ambi_status word(ambi_status status, int native, const char *format,
                                                              va_list values) {
    failure fresh = {.status = status, .native = native, .site = ambi_call_site()};
    vsnprintf(fresh.message, sizeof fresh.message, format, values); /* The values may quote the pending message. */
    thread.pending = fresh;
    return status;
}

ambi_status ambi_fail(ambi_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    word(status, 0, format, values);
    va_end(values);
    return status;
}

ambi_status ambi_fail_native(ambi_status status, int native, const char *format, ...) {
    va_list values;
    va_start(values, format);
    word(status, native, format, values);
    va_end(values);
    return status;
}

ambi_status ambi_fail_pointer(const void *pointer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    word(AMBI_ERROR_POINTER, 0, format, values);
    va_end(values);
    thread.pending.blames_pointer = true;
    thread.pending.pointer = pointer;
    return AMBI_ERROR_POINTER;
}

ambi_status ambi_fail_host_memory(void) { return ambi_fail(AMBI_ERROR_OUT_OF_MEMORY, "the host is out of memory"); }

ambi_status ambi_fail_again(const failure *earlier) {
    thread.pending = *earlier;
    return earlier->status;
}

void ambi_fail_append(const char *format, ...) {
    size_t used = strlen(thread.pending.message);
    va_list values;
    va_start(values, format);
    vsnprintf(thread.pending.message + used, MESSAGE_BYTES - used, format, values);
    va_end(values);
}

static const char *error_mode(void) {
    const char *mode = ambi_setting_text(VARIABLE_ON_ERROR);
    return mode ? mode : "print";
}

static bool handler_is_default(void) {
    ambi_lock(LOCK_HANDLER);
    bool is_default = !user_handler;
    ambi_unlock(LOCK_HANDLER);
    return is_default;
}

bool ambi_error_publish(void) {
    failure *pending = &thread.pending;
    bool fresh = !pending->known;
    if (!pending->published) {
        const failure bare = *pending;
        pending->message[0] = '\0';
        ambi_fail_append("%s: %s", ambi_call_name(), bare.message);
        pending->published = true;
        pending->printed = handler_is_default() && strcasecmp(error_mode(), "quiet") != 0;
    }
    pending->known = true;
    thread.last = *pending;
    thread.last_is_current = true;
    const failure *last = &thread.last;
    thread.view = (ambi_error){last->status, last->native, last->message, last->site.file ? last->site.file : "",
                               last->site.line};
    return fresh;
}

static void print(ambi_site site, const char *message) {
    if (site.file)
        fprintf(stderr, "ambi: %s:%d: %s\n", site.file, site.line, message);
    else
        fprintf(stderr, "ambi: %s\n", message);
}

/* Calls from exit handlers may fail too, and exit must not be entered twice. */
static void leave(void) {
    if (thread.exiting) return;
    thread.exiting = true;
    exit(1);
}

void ambi_error_handle(void) {
    ambi_lock(LOCK_HANDLER);
    ambi_error_handler *handler = user_handler;
    void *context = user_context;
    ambi_unlock(LOCK_HANDLER);

    if (handler) {
        handler(&thread.view, context);
        return;
    }
    if (thread.last.printed) print(thread.last.site, thread.last.message);
    if (strcasecmp(error_mode(), "exit") == 0) leave();
    if (strcasecmp(error_mode(), "abort") == 0) abort();
}

const ambi_error *ambi_last_error(void) {
    static const ambi_error none = {AMBI_OK, 0, "no error", "", 0};
    return thread.view.message ? &thread.view : &none;
}

void ambi_set_error_handler(ambi_error_handler *handler, void *context) {
    ambi_lock(LOCK_HANDLER);
    user_handler = handler;
    user_context = context;
    ambi_unlock(LOCK_HANDLER);
}

void ambi_error_drop(void) { thread.last_is_current = false; }

/* Only ambi_try_alloc returns null and leaves no error. */
ambi_status ambi_null_outcome_(void) { return thread.last_is_current ? thread.last.status : AMBI_ERROR_OUT_OF_MEMORY; }

/* A program never exits unexplained, and never says the same thing twice. */
void ambi_check_(ambi_status status) {
    if (status == AMBI_OK) return;
    if (!thread.last_is_current || thread.last.status != status)
        print(thread.site, ambi_status_name(status));
    else if (!thread.last.printed)
        print(thread.last.site, thread.last.message);
    leave();
}

const char *ambi_status_name(ambi_status status) {
#define NAME(constant) [constant] = #constant
    static const char *const names[] = {NAME(AMBI_OK),
                                        NAME(AMBI_ERROR_ARGUMENT),
                                        NAME(AMBI_ERROR_POINTER),
                                        NAME(AMBI_ERROR_OUT_OF_MEMORY),
                                        NAME(AMBI_ERROR_NO_DEVICE),
                                        NAME(AMBI_ERROR_NOT_BUILT),
                                        NAME(AMBI_ERROR_REFUSED),
                                        NAME(AMBI_ERROR_COMPILE),
                                        NAME(AMBI_ERROR_DRIVER),
                                        NAME(AMBI_ERROR_DEVICE_LOST),
                                        NAME(AMBI_ERROR_RECORDING),
                                        NAME(AMBI_ERROR_ENVIRONMENT),
                                        NAME(AMBI_ERROR_UNSUPPORTED)};
#undef NAME
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "an unknown status";
}

__attribute__((format(printf, 2, 0))) static void say(const char *level, const char *format, va_list values) {
    char line[MESSAGE_BYTES];
    vsnprintf(line, sizeof line, format, values);
    fprintf(stderr, "ambi: %s%s\n", level, line);
}

void ambi_verbose(const char *format, ...) {
    if (!ambi_setting_number(VARIABLE_VERBOSE)) return;
    va_list values;
    va_start(values, format);
    say("", format, values);
    va_end(values);
}

void ambi_warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say("warning: ", format, values);
    va_end(values);
}

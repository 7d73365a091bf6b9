/* Signals: telling the program's mistakes from the faults that the backend provokes, and passing on all others. */
#include "launch.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#if __has_include(<execinfo.h>)
#include <execinfo.h>
#endif

/* The first is caught for good. The others are how a kernel may end when it is run again on other data. */
static const int signals[] = {SIGSEGV, SIGFPE, SIGABRT};
enum { SIGNALS = sizeof signals / sizeof *signals, FRAMES = 24, SHOWN_FRAMES = 4 };

static struct sigaction original, displaced[SIGNALS];
static sigset_t displaced_mask;
static volatile sig_atomic_t taken;

static run *volatile running;
static sigjmp_buf *volatile escape;
static volatile ending cut_short;
static void *handler_return; /* While a fault of the host's is looked into. */

static void on_signal(int number, siginfo_t *info, void *context);

static void pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *next = &original;
    for (int s = 0; taken && s < SIGNALS; s++)
        if (signals[s] == number && displaced[s].sa_sigaction != on_signal) next = &displaced[s];
    if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        if (info->si_code <= 0) raise(number); /* A real fault comes again by itself. */
        return;
    }
    if ((unsigned)next->sa_flags & SA_RESETHAND) signal(number, SIG_DFL);
    if (next->sa_flags & SA_SIGINFO)
        next->sa_sigaction(number, info, context);
    else
        next->sa_handler(number);
}

/* The frames above the handler's own, which end with the system's return from it. */
void ambi_strict_note_stack(void) {
#if __has_include(<execinfo.h>)
    if (!handler_return) return;
    void *frames[FRAMES];
    int count = backtrace(frames, FRAMES), first = 0;
    while (first < count && frames[first++] != handler_return) continue;
    char **names = backtrace_symbols(frames, count);
    for (int f = first; names && f < count && f < first + SHOWN_FRAMES; f++)
        ambi_strict_note("%s %s", f == first ? "at" : "from", names[f]);
    free((void *)names);
#endif
}

/* True if the access may be tried again: the block was closed only while another thread's kernel ran. */
static bool on_host_fault(unsigned char *at) {
    ambi_strict_check_host_fault(at);
    const block *b = ambi_strict_find(at);
    if (!b) return false;
    if (!b->freed && !host_may_touch(b)) {
        ambi_strict_report("host touches device memory", "the host reads or writes offset %td of device memory",
                           at - b->data.start);
        ambi_strict_stop(b, "use ambi_download or ambi_upload, or allocate with ambi_alloc_managed");
    }
    if (b->freed || !holds(b->data, at)) ambi_strict_stop_stray("the host", "touches", b, at);
    return true;
}

bool ambi_strict_host_fault(unsigned char *at, void *return_address) {
    ambi_strict_enter();
    ambi_strict_now.call = NULL;
    handler_return = return_address;
    bool again = on_host_fault(at);
    handler_return = NULL;
    ambi_strict_leave_unescorted(AMBI_OK);
    return again;
}

static bool handle(int number, const siginfo_t *info, void *context, void *return_address) {
    bool ours = ambi_strict_entered(), is_fault = number == SIGSEGV && info->si_code > 0;
    unsigned char *at = is_fault ? info->si_addr : NULL;
    if (ours && escape) {
        if (is_fault && ambi_strict_trace_fault(at, context)) return true;
        cut_short = (ending){number, at};
        siglongjmp(*escape, 1);
    }
    if (!is_fault) return ours && info->si_code == SI_TIMER;
    if (ours && running) {
        ambi_strict_kernel_fault(running, at);
        return true;
    }
    if (ours) {
        ambi_strict_check_host_fault(at);
        ambi_strict_report("invalid pointer", "the host memory at %p cannot be read or written", (void *)at);
        ambi_strict_stop(NULL, "check the size, and that the array still exists");
    }
    return ambi_strict_host_fault(at, return_address);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    int saved = errno;
    if (!handle(number, info, context, __builtin_return_address(0))) pass_on(number, info, context);
    errno = saved;
}

static void catch_signal(int number, struct sigaction *before) {
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    sigemptyset(&ours.sa_mask);
    sigaction(number, &ours, before);
}

void ambi_strict_catch_faults(void) { catch_signal(SIGSEGV, &original); }

void ambi_strict_take_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (int s = 0; s < SIGNALS; s++) {
        catch_signal(signals[s], &displaced[s]);
        sigaddset(&set, signals[s]);
    }
    taken = true;
    pthread_sigmask(SIG_UNBLOCK, &set, &displaced_mask);
}

void ambi_strict_return_signals(void) {
    pthread_sigmask(SIG_SETMASK, &displaced_mask, NULL);
    for (int s = 0; s < SIGNALS; s++) sigaction(signals[s], &displaced[s], NULL);
    taken = false;
}

void ambi_strict_set_running(run *r) { running = r; }

ending ambi_strict_attempt(void (*body)(const void *context), const void *context) {
    sigjmp_buf here;
    cut_short = (ending){0};
    if (!sigsetjmp(here, 1)) { /* ThreadSanitizer blocks every signal while a handler runs. */
        escape = &here;
        body(context);
    }
    escape = NULL;
    return cut_short;
}

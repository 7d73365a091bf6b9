/* Catching the host as it reads lent bytes on a page that it shares with them, such as a small array's.
 *
 * Such a page cannot just be closed: the program needs the rest of it, and a system call would fail there. So for the
 * first instructions after a call, which is where a wait is forgotten, the thread is stepped. The page is closed,
 * opened for each instruction that wants something else on it, and opened for good before a system call. Signals are
 * held back meanwhile, and there must be no other thread. */
#include "step.h"

#if defined(__x86_64__) && __has_include(<sys/single_threaded.h>)

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A step takes some microseconds. The program's next call ends the escort, once its arguments have been evaluated. */
enum { STEPS_IN_ALL = 6000, STEPS_A_SITE = 3000, STEPS_FOR_ARGUMENTS = 80 };
enum { PAGE = 4096, MOST_EDGES = 16, MOST_SITES = 64, STACK_BYTES = 256 << 10 };
enum { OVERREAD = 256, STACK_REACH = 64 << 20, KERNEL_MASK_BYTES = 8 };

#pragma weak ambi_site_enter /* Every call starts there. Only its address is used, and that may be null. */

/* While pages are closed the handler uses nothing but this, and calls no library. Nor has it a local with an
 * address, which AddressSanitizer might put on one of those pages. */
static struct {
    unsigned char stack[STACK_BYTES];
    extent edges[MOST_EDGES], pages[MOST_EDGES];
    size_t edge_count;
    uintptr_t highest_stack; /* Above it, the function that owns a lent local array has returned. */
    volatile bool active;
    bool closed;
    struct sigaction displaced[2];
    sigset_t displaced_mask;
    struct visit {
        action after;
        int steps; /* That are left. */
    } visits[MOST_SITES], *visit;
    int steps_taken;
    uintptr_t next_call, next_call_stack; /* ambi_site_enter, and the stack pointer there. */
    size_t visit_count;
} escort;

static extent pages_of(extent e) {
    return (extent){e.start - (uintptr_t)e.start % PAGE, e.end + -(uintptr_t)e.end % PAGE};
}

static void set_closed(bool closed) {
    for (size_t e = 0; e < escort.edge_count && closed != escort.closed; e++) {
        const extent *pages = &escort.pages[e];
        long call = SYS_mprotect, protection = closed ? PROT_NONE : READ_WRITE;
        __asm__ volatile("syscall"
                         : "+a"(call)
                         : "D"(pages->start), "S"(pages->end - pages->start), "d"(protection)
                         : "rcx", "r11", "memory");
    }
    escort.closed = closed;
}

static void finish(ucontext_t *context) {
    set_closed(false);
    set_stepping(context, false);
    sigaction(SIGSEGV, &escort.displaced[0], NULL);
    sigaction(SIGTRAP, &escort.displaced[1], NULL);
    memcpy(&context->uc_sigmask, &escort.displaced_mask, KERNEL_MASK_BYTES);
    escort.active = false;
}

/* A first printf makes some system calls that neither block nor change how the process runs. */
static void before_instruction(ucontext_t *context) {
    enum { INT3 = 0xcc, INT = 0xcd, PUSHF = 0x9c };
    const unsigned char *code = next_instruction(context);
    greg_t call = context->uc_mcontext.gregs[REG_RAX];
    bool calls = code[0] == 0x0f && code[1] == 0x05;
    bool harmless = call == SYS_fstat || call == SYS_newfstatat || call == SYS_brk;
    uintptr_t stack = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
    if ((uintptr_t)code == escort.next_call) escort.next_call_stack = stack;
    if (stack > escort.next_call_stack && escort.visit->steps > STEPS_FOR_ARGUMENTS)
        escort.visit->steps = STEPS_FOR_ARGUMENTS;
    bool spent = --escort.visit->steps <= 0 || ++escort.steps_taken >= STEPS_IN_ALL;
    if (spent || (calls && !harmless) || code[0] == INT3 || code[0] == INT || code[0] == PUSHF ||
        stack > escort.highest_stack)
        finish(context);
    else
        set_closed(!calls);
}

/* The C library's string functions read whole vectors, beyond both ends of what they were asked about. */
static bool is_meant(extent edge, const unsigned char *at, const ucontext_t *context) {
    if (is_write_fault(context) || (at - edge.start >= OVERREAD && edge.end - at > OVERREAD)) return true;
    Dl_info code;
    return dladdr(next_instruction(context), &code) && !strstr(code.dli_fname, "/libc.so") &&
           !strstr(code.dli_fname, "/ld-linux");
}

__attribute__((noinline)) static void on_fault(unsigned char *at, ucontext_t *context, void *return_address) {
    bool ours = false;
    for (size_t e = 0; e < escort.edge_count; e++) {
        ours |= holds(escort.pages[e], at);
        if (!holds(escort.edges[e], at) || !is_meant(escort.edges[e], at, context)) continue;
        finish(context);
        ambi_strict_host_fault(at, return_address);
        return;
    }
    if (!ours) finish(context); /* The fault comes again, for its own handler. */
}

static void on_signal(int number, siginfo_t *info, void *context) {
    if (number == SIGTRAP) {
        before_instruction(context);
    } else if (escort.closed) {
        set_closed(false);
        on_fault(info->si_addr, context, __builtin_return_address(0));
    } else {
        finish(context);
    }
}

static struct visit *visit_after(action call) {
    for (struct visit *v = escort.visits; v < escort.visits + escort.visit_count; v++)
        if (v->after.call == call.call && v->after.site.file == call.site.file && v->after.site.line == call.site.line)
            return v->steps > 0 ? v : NULL;
    if (escort.visit_count == MOST_SITES) return NULL;
    escort.visits[escort.visit_count] = (struct visit){call, STEPS_A_SITE};
    return &escort.visits[escort.visit_count++];
}

/* The handler needs its stack, and its data, which a static build puts among the program's. The system writes to the
 * thread's own record when it likes. */
static bool may_close(extent pages, const stack_t *spare) {
    const extent thread = extent_at((void *)pthread_self(), PAGE); /* NOLINT(performance-no-int-to-ptr) */
    Dl_info ours, theirs;
    return !overlap(pages, thread) && !overlap(pages, extent_at(spare->ss_sp, spare->ss_size)) &&
           dladdr(&escort, &ours) && !(dladdr(pages.start, &theirs) && theirs.dli_fbase == ours.dli_fbase);
}

static bool choose_edges(void) {
    stack_t spare;
    if (sigaltstack(NULL, &spare) != 0 || spare.ss_flags & SS_ONSTACK) return false;
    if (spare.ss_flags & SS_DISABLE) {
        spare = (stack_t){.ss_sp = escort.stack, .ss_size = STACK_BYTES};
        if (sigaltstack(&spare, NULL) != 0) return false;
    }
    size_t found = escort.edge_count;
    escort.edge_count = 0;
    escort.highest_stack = UINTPTR_MAX;
    for (size_t e = 0; e < found; e++) {
        extent edge = escort.edges[e];
        if (!may_close(pages_of(edge), &spare)) continue;
        escort.pages[escort.edge_count] = pages_of(edge);
        escort.edges[escort.edge_count++] = edge;
        uintptr_t start = (uintptr_t)edge.start;
        if (start - (uintptr_t)__builtin_frame_address(0) < STACK_REACH && start < escort.highest_stack)
            escort.highest_stack = start;
    }
    return escort.edge_count > 0;
}

void ambi_strict_escort_begin(void) {
    if (!__libc_single_threaded || escort.steps_taken >= STEPS_IN_ALL) return;
    escort.edge_count = ambi_strict_poisoned_edges(escort.edges, MOST_EDGES);
    escort.visit = escort.edge_count ? visit_after(ambi_strict_now) : NULL;
    if (!escort.visit || !ambi_strict_can_step() || !choose_edges()) return;

    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigset_t held;
    sigfillset(&held);
    static const int faults[] = {SIGSEGV, SIGTRAP};
    for (int s = 0; s < 2; s++) sigdelset(&held, faults[s]);
    pthread_sigmask(SIG_SETMASK, &held, &escort.displaced_mask);
    for (int s = 0; s < 2; s++) sigaction(faults[s], &ours, &escort.displaced[s]);
    escort.next_call = (uintptr_t)ambi_site_enter;
    escort.next_call_stack = UINTPTR_MAX;
    escort.active = true;
    start_stepping();
}

void ambi_strict_escort_end(void) {
    if (escort.active) (void)getppid(); /* As any system call does. */
}

#else

void ambi_strict_escort_begin(void) {}
void ambi_strict_escort_end(void) {}

#endif

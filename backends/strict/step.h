/* Running a thread one instruction at a time, which x86-64 lets a process do to itself. It shows single accesses to a
 * page that has to stay usable. */
#ifndef AMBI_STRICT_STEP_H
#define AMBI_STRICT_STEP_H

#include "strict.h"

#include <signal.h>
#include <ucontext.h>

/* False on other processors, under a debugger, and where traps are not delivered as they happen. */
bool ambi_strict_can_step(void);

#ifdef __x86_64__

enum { TRAP_FLAG = 0x100, WRITE_FAULT = 2 };

/* From here on SIGTRAP follows each instruction. The flags are pushed below the caller's red zone. */
static inline void start_stepping(void) {
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq; orq %0, (%%rsp); popfq; lea 128(%%rsp), %%rsp; nop"
                     :
                     : "i"(TRAP_FLAG)
                     : "memory", "cc");
}

/* The rest are about the code that a signal has interrupted. */

static inline void set_stepping(ucontext_t *context, bool on) {
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = on ? *flags | TRAP_FLAG : *flags & ~(greg_t)TRAP_FLAG;
}

static inline const unsigned char *next_instruction(const ucontext_t *context) {
    return (const unsigned char *)context->uc_mcontext.gregs[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
}

static inline bool is_write_fault(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_ERR] & WRITE_FAULT;
}

#endif
#endif

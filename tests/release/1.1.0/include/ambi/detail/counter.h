/* A number that rises with each use, for names that must differ. */
#ifndef AMBI_DETAIL_COUNTER_H
#define AMBI_DETAIL_COUNTER_H

/* Under -pedantic, recent clang calls __COUNTER__ an extension of C2y, unless a system header spells it. */
#ifdef __clang__
#pragma clang system_header
#endif
#define AMBI_COUNTER_ __COUNTER__

#endif

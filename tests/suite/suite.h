/* The suite that runs on every backend: on the device that AMBI_DEVICE names. */
#ifndef SUITE_H
#define SUITE_H

#include <ambi.h>
#include <check.h>

void suite_add(const char *file, const TTest *test);

/* Defines a test and adds it to the case named after its file: TEST(name) { ... } */
#define TEST(name)                                                                           \
    static const TTest *name;                                                                \
    __attribute__((constructor)) static void add_##name(void) { suite_add(__FILE__, name); } \
    START_TEST(name)

#define ASSERT_OK(call) ck_assert_msg((call) == AMBI_OK, "%s", ambi_last_error()->message)

#endif

/* How a file hands its shared text to the library. See macros.h.
 *
 * ambicc also adds this to files that know nothing of ambi, ahead of their own first line. So it includes no header,
 * suits any version of C, and has copies of the structs of ambi/abi/descriptor.h, which text.h holds to their layout.
 */
#ifndef AMBI_DETAIL_UNIT_H
#define AMBI_DETAIL_UNIT_H

/* clang-format off */
/* NOLINTBEGIN */

/* An ambi_unit and an ambi_linked_shared. Only the library reads or writes them. */
struct __attribute__((__aligned__(8))) ambi_unit_ { void *ambi_blocks, *ambi_state; };
struct __attribute__((__aligned__(8))) ambi_block_ {
    const char *ambi_source, *ambi_file;
    int ambi_line;
    short ambi_pack_before, ambi_pack_after;
    int ambi_order, ambi_padding;
    void *ambi_next;
    unsigned ambi_size, ambi_host;
    const void *ambi_module;
    void *(*ambi_look_up)(void *(*)(void *, const char *), void *, const char *);
};

static __attribute__((__unused__)) struct ambi_unit_ ambi_this_unit_;

/* The C runtime defines one in each executable and shared library. */
extern void *ambi_this_module_ __asm__("__dso_handle") __attribute__((__weak__, __visibility__("hidden")));

/* The volatile keeps this from becoming a jump, after which dlsym would take the library for its caller. */
static __inline__ __attribute__((__unused__)) void *ambi_look_up_(void *(*ambi_dlsym)(void *, const char *),
                                                                  void *ambi_handle, const char *ambi_name) {
    void *volatile ambi_address = ambi_dlsym(ambi_handle, ambi_name);
    return ambi_address;
}

#ifndef __clang__
#pragma GCC system_header
#endif

/* The AMBI_HOST_ flags that tell the file's dialect of C, given their values. */
enum ambi_enum_probe_ { AMBI_ENUM_PROBE_ };
#ifdef __cplusplus
#define AMBI_DIALECT_(ambi_unsigned, ambi_short, ambi_uniform, ambi_before_c23) \
    (('\xff' > 0 ? ambi_unsigned : 0) | (sizeof(ambi_enum_probe_) < sizeof(int) ? ambi_short : 0))
#else
__extension__ enum { AMBI_ENUM_NARROW_, AMBI_ENUM_WIDE_ = 0x100000000 };
#if defined(__STDC_VERSION__) && __STDC_VERSION__ > 201710L
#define AMBI_IS_C23_ 1
#else
#define AMBI_IS_C23_ 0
#endif
#define AMBI_DIALECT_(ambi_unsigned, ambi_short, ambi_uniform, ambi_before_c23)                           \
    (((char)-1 > 0 ? ambi_unsigned : 0) | (sizeof(enum ambi_enum_probe_) < sizeof(int) ? ambi_short : 0) | \
     (sizeof(AMBI_ENUM_NARROW_) > sizeof(int) ? ambi_uniform : 0) | (AMBI_IS_C23_ ? 0 : ambi_before_c23))
#endif

/* `ambi compile` runs nothing: it searches a program's data for these, which stripping and LTO leave alone. They are
 * ABI. A constructor names each, so that a linker which drops unused data keeps it. */
enum { AMBI_TAG_KERNEL_, AMBI_TAG_SHARED_, AMBI_TAG_RELEASE_, AMBI_TAG_LINKED_ };
struct __attribute__((__aligned__(8))) ambi_tag_ {
    __UINT64_TYPE__ ambi_magic[2], ambi_kind;
    /* An ambi_kernel, an ambi_shared, the library's release as a string, or an ambi_linked_shared. */
    const void *ambi_object;
    const void *ambi_in; /* An ambi_unit. */
};
#define AMBI_MAGIC_0_ 0x6761742069626d61UL
#define AMBI_MAGIC_1_ 0xd3a4c1e97b05f286UL
#define AMBI_TAG_(kind, object)                                                                   \
    static struct ambi_tag_ ambi_found_ = {{AMBI_MAGIC_0_, AMBI_MAGIC_1_}, kind, object, &ambi_this_unit_}; \
    __asm__ __volatile__("" : : "r"(&ambi_found_))

/* Constructors of priority 101 run before any that a program has by default, which may launch. */
#define AMBI_CONSTRUCTOR_ __attribute__((__constructor__(101))) static void
#define AMBI_DESTRUCTOR_ __attribute__((__destructor__(101))) static void

/* The references are weak, so that a file which makes no call of its own links without the library. */
static __attribute__((__unused__, __weakref__("ambi_shared_register_"))) void ambi_join_(void *, void *);
static __attribute__((__unused__, __weakref__("ambi_shared_unregister_"))) void ambi_leave_(void *);

#define AMBI_JOIN_UNIT_(id, text, file, line, before, after, order, host)                         \
    AMBI_CONSTRUCTOR_ ambi_share_##id(void) {                                                     \
        static struct ambi_block_ ambi_this_block = {__extension__ text, file, line, before, after, order, 0, AMBI_NULL_, \
                                                     sizeof(struct ambi_block_), host, &ambi_this_module_, ambi_look_up_}; \
        AMBI_TAG_(AMBI_TAG_LINKED_, &ambi_this_block);                                            \
        if (ambi_join_) ambi_join_(&ambi_this_unit_, &ambi_this_block);                           \
    }                                                                                             \
    AMBI_DESTRUCTOR_ ambi_unshare_##id(void) { if (ambi_leave_) ambi_leave_(&ambi_this_unit_); }

/* The alignment of this struct shows the `#pragma pack` in force. */
#define AMBI_PACK_PROBE_(tag) struct tag { long double ambi_member; };

/* For a text that stands between the probes ambi_before_ID and ambi_after_ID. */
#define AMBI_SHARE_TEXT_(id, text)                                                                \
    AMBI_JOIN_UNIT_(id, text, __FILE__, AMBI_LINE_, __alignof__(struct ambi_before_##id),         \
                    __alignof__(struct ambi_after_##id), id, AMBI_HOST_FLAGS_)

#ifdef __cplusplus
#define AMBI_NULL_ nullptr
#else
#define AMBI_NULL_ 0
#endif

/* NOLINTEND */
/* clang-format on */

#endif

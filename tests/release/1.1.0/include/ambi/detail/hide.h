/* Sets aside any macros that have the names of ambi.h's parameters and members, until restore.h.
 * tests/macros/guests.test fails if a name is missing here. */

/* clang-format off */
#define AMBI_EACH_NAME_(f) \
    f(CUstream_st) f(T) f(alignment) f(arguments) f(arguments_alignment) f(arguments_size) f(backend) f(before) \
    f(begin) f(begin0) f(begin1) f(begin2) f(block) f(body) f(byte) f(bytes) f(call) f(capability_major) \
    f(box) f(from_range) f(to_range) \
    f(capability_minor) f(chunk) f(clear) f(clock_khz) f(code) f(combine) f(constant_memory) f(context) \
    f(cores_per_processor) f(count) f(d_) f(declaration) f(device) f(device_count) f(devices) f(direction) \
    f(disjoint_loops) f(dividend) f(divisor) f(done) f(end) f(end0) f(end1) f(end2) f(error) f(event) f(f_) f(file) \
    f(first) f(flags) f(free_bytes) f(from) f(graph) f(handler) f(help) f(host) f(i_) f(identity) f(inclusive) \
    f(independent_loops) f(index) f(indices) f(is_array) f(is_gpu) f(is_integrated) f(is_private) f(kept) f(kernel) f(keys) f(kind) f(l_) \
    f(lane) f(line) f(ll_) f(loops) f(max) f(max_block) f(max_block_threads) f(max_grid) f(merge) f(message) f(met) \
    f(min) f(model) f(n) f(name) f(native) f(next) f(offset) f(order) f(order_version) f(ordinal) f(pack_after) \
    f(pack_before) f(parameter_count) f(parameters) f(partials) f(path) f(pci_id) f(peer) f(pointer) f(problem) \
    f(processors) f(range) f(rank) f(registers_per_block) f(release) f(reserved) f(seconds) f(selector) \
    f(set_private) f(shared) f(shared_memory_per_block) f(size) f(source) f(span) f(start) f(state) f(status) \
    f(stop) f(stream) f(text) f(threads) f(to) f(total_bytes) f(total_memory) f(type) f(u_) f(ul_) f(ull_) f(unit) \
    f(use) f(uuid) f(value) f(value_size) f(values) f(version) f(warp_size) f(word) f(work) f(work_x) f(work_y) f(x) \
    f(y) \
    f(declared) f(is_checked) f(look_up) f(module)
/* clang-format on */

#define AMBI_PRAGMA_TEXT_(text) _Pragma(#text)
#define AMBI_SAVE_MACRO_(name) AMBI_PRAGMA_TEXT_(push_macro(#name))
AMBI_EACH_NAME_(AMBI_SAVE_MACRO_)

#undef CUstream_st
#undef T
#undef alignment
#undef arguments
#undef arguments_alignment
#undef arguments_size
#undef backend
#undef before
#undef begin
#undef begin0
#undef begin1
#undef begin2
#undef block
#undef body
#undef box
#undef byte
#undef bytes
#undef call
#undef capability_major
#undef capability_minor
#undef chunk
#undef clear
#undef clock_khz
#undef code
#undef combine
#undef constant_memory
#undef context
#undef cores_per_processor
#undef count
#undef d_
#undef declaration
#undef declared
#undef device
#undef device_count
#undef devices
#undef direction
#undef disjoint_loops
#undef dividend
#undef divisor
#undef done
#undef end
#undef end0
#undef end1
#undef end2
#undef error
#undef event
#undef f_
#undef file
#undef first
#undef flags
#undef free_bytes
#undef from
#undef from_range
#undef graph
#undef handler
#undef help
#undef host
#undef i_
#undef identity
#undef inclusive
#undef independent_loops
#undef index
#undef indices
#undef is_array
#undef is_checked
#undef is_gpu
#undef is_integrated
#undef is_private
#undef kept
#undef kernel
#undef keys
#undef kind
#undef l_
#undef lane
#undef line
#undef ll_
#undef look_up
#undef loops
#undef max
#undef max_block
#undef max_block_threads
#undef max_grid
#undef merge
#undef message
#undef met
#undef min
#undef model
#undef module
#undef n
#undef name
#undef native
#undef next
#undef offset
#undef order
#undef order_version
#undef ordinal
#undef pack_after
#undef pack_before
#undef parameter_count
#undef parameters
#undef partials
#undef path
#undef pci_id
#undef peer
#undef pointer
#undef problem
#undef processors
#undef range
#undef rank
#undef registers_per_block
#undef release
#undef reserved
#undef seconds
#undef selector
#undef set_private
#undef shared
#undef shared_memory_per_block
#undef size
#undef source
#undef span
#undef start
#undef state
#undef status
#undef stop
#undef stream
#undef text
#undef threads
#undef to
#undef to_range
#undef total_bytes
#undef total_memory
#undef type
#undef u_
#undef ul_
#undef ull_
#undef unit
#undef use
#undef uuid
#undef value
#undef value_size
#undef values
#undef version
#undef warp_size
#undef word
#undef work
#undef work_x
#undef work_y
#undef x
#undef y

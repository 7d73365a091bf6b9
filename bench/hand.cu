/* The GPU's baselines: CUB where it has the operation, else CUDA by hand. */
#include "bench.h"

#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#define CUDA(call) AMBI_CHECK(AMBI_CUDA_RUNTIME(call))

/* Calls CUB for the size of its scratch, then for the work. The scratch is kept, so no timing includes allocating it.
 */
template <class Call> static void with_scratch(Call call) {
    static void *scratch;
    static size_t room;
    size_t bytes = 0;
    CUDA(call(nullptr, bytes));
    if (bytes > room) {
        CUDA(cudaFree(scratch));
        CUDA(cudaMalloc(&scratch, room = bytes));
    }
    CUDA(call(scratch, bytes));
}

template <class T> struct triad {
    __device__ T operator()(T x, T y) const { return T(x + T(3) * y); }
};

template <class T> __global__ void triad_by_item(size_t n, const T *x, const T *y, T *z) {
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) z[i] = triad<T>()(x[i], y[i]);
}

template <class T> static void launch_triad(void) {
    triad_by_item<<<unsigned((w.count + 255) / 256), 256, 0, w.stream>>>(w.count, (const T *)w.x, (const T *)w.y,
                                                                         (T *)w.expected);
}

template <class T> static void transform(void) {
#if CUB_VERSION >= 200800
    CUDA(cub::DeviceTransform::Transform(cuda::std::make_tuple((const T *)w.x, (const T *)w.y), (T *)w.expected,
                                         w.count, triad<T>(), w.stream));
#else
#warning "this CUB has no DeviceTransform, so the triads' baseline is one item a thread"
    launch_triad<T>();
#endif
}

void hand_triad_f64(void) { transform<double>(); }
void hand_triad_f32(void) { transform<float>(); }
void hand_triad_u8(void) { transform<uint8_t>(); }
void hand_launch(void) { launch_triad<double>(); }

void hand_launch_and_wait(void) {
    launch_triad<double>();
    CUDA(cudaStreamSynchronize(w.stream));
}

__global__ void stencil(int n, const double *__restrict__ u, double *__restrict__ v) {
    int i = 1 + blockIdx.x * blockDim.x + threadIdx.x, j = 1 + blockIdx.y * blockDim.y + threadIdx.y,
        k = 1 + blockIdx.z;
    if (i >= n - 1 || j >= n - 1) return;
    int c = (k * n + j) * n + i;
    v[c] = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n] - 6 * u[c];
}

void hand_stencil(void) {
    const unsigned inner = STENCIL_SIDE - 2;
    stencil<<<dim3((inner + 127) / 128, (inner + 1) / 2, inner), dim3(128, 2), 0, w.stream>>>(
        STENCIL_SIDE, (const double *)w.x, (double *)w.expected);
}

template <class T> struct product {
    const T *x, *y;
    __host__ __device__ T operator()(int i) const { return x[i] * y[i]; }
};

template <class T, class Input> static void sum(Input input) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, input, (T *)w.expected_sums, int(w.count), w.stream);
    });
}

template <class T> static void dot(void) {
    sum<T>(
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), product<T>{(const T *)w.x, (const T *)w.y}));
}

void hand_sum_f64(void) { sum<double>((const double *)w.x); }
void hand_sum_f32(void) { sum<float>((const float *)w.x); }
void hand_dot_f64(void) { dot<double>(); }
void hand_dot_f32(void) { dot<float>(); }

__global__ void attract(int n, const float4 *__restrict__ bodies, float4 *__restrict__ pull) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 me = bodies[i], sum = {0, 0, 0, 0};
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 1);
        float scale = other.w * inverse * inverse * inverse;
        sum.x += dx * scale;
        sum.y += dy * scale;
        sum.z += dz * scale;
    }
    pull[i] = sum;
}

void hand_bodies(void) {
    attract<<<BODIES / 256, 256, 0, w.stream>>>(BODIES, (const float4 *)w.x, (float4 *)w.expected);
}

void hand_fill(void) { CUDA(cudaMemsetAsync(w.expected, 7, w.count, w.stream)); }
void hand_copy(void) { CUDA(cudaMemcpyAsync(w.expected, w.x, w.count, cudaMemcpyDeviceToDevice, w.stream)); }

/* cudaMemcpy may return with the last bytes still on their way. */
void hand_upload(void) {
    CUDA(cudaMemcpy(w.expected, w.host, w.count, cudaMemcpyHostToDevice));
    CUDA(cudaStreamSynchronize(cudaStreamLegacy));
}

void hand_download(void) { CUDA(cudaMemcpy(w.expected_host, w.x, w.count, cudaMemcpyDeviceToHost)); }

void hand_allocate(void) {
    void *memory = nullptr;
    CUDA(cudaMalloc(&memory, w.count));
    CUDA(cudaFree(memory));
}

template <class T> static void scan(void) {
    with_scratch([](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, (const T *)w.x, (T *)w.expected, int(w.count), w.stream);
    });
}

void hand_scan_u32(void) { scan<uint32_t>(); }
void hand_scan_f32(void) { scan<float>(); }
void hand_scan_f64(void) { scan<double>(); }

/* Four passes leave the result where it started, and the second buffers follow it. Each count has the type that CUB is
 * faster with. */
static void sort(bool pairs) {
    uint32_t *keys = (uint32_t *)w.expected, *values = keys + w.count;
    cub::DoubleBuffer<uint32_t> key_buffers(keys, keys + 2 * w.count), value_buffers(values, values + 2 * w.count);
    with_scratch([&](void *scratch, size_t &bytes) {
        return pairs ? cub::DeviceRadixSort::SortPairs(scratch, bytes, key_buffers, value_buffers, int(w.count), 0, 32,
                                                       w.stream)
                     : cub::DeviceRadixSort::SortKeys(scratch, bytes, key_buffers, w.count, 0, 32, w.stream);
    });
}

void hand_sort(void) { sort(false); }
void hand_sort_pairs(void) { sort(true); }

void hand_compact(void) {
    with_scratch([](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::Flagged(scratch, bytes, (const uint32_t *)w.x, (const uint8_t *)w.y,
                                          (uint32_t *)w.expected, (size_t *)w.expected_sums, int(w.count), w.stream);
    });
}

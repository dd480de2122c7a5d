PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE attempts (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL UNIQUE, problem TEXT NOT NULL, record TEXT NOT NULL, source TEXT NOT NULL DEFAULT '');
INSERT INTO "attempts" VALUES(1,'31bec2c5138ead30c98b4bbed128fefe0edeb996','4993ecd7b1aa5916b65f16a8b2999949','{"author":"builtin","candidate":{"parts":[{"author":"","key":"23aa6d32b2a9ff55","name":"mul","operators":["mul"],"steps":[]}],"schedule":{"bodies":[],"text":""},"summary":"the plain lowering"},"commit":"31bec2c5138ead30c98b4bbed128fefe0edeb996","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":1,"parent":"","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"epsilon":0.3,"lambda":3,"pool":[],"query":"pointwise mul","seed":6456448714628717108,"start_points":[]},"revoked":false,"reward":{"deviation":1.0,"mean":0.0,"normalised":1.0,"raw":1.0},"stage":"drafting","target":"ascend-emu","task":"square","updates":[],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":null,"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed, and 3 fresh ones","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":63.615556306,"is_disturbed":false,"kind":"modelled","low":63.615556306,"machine":"","microseconds":63.615556306,"preparation":null,"profile":{"bottleneck":"scalar","bytes":32768.0,"diagnosis":"The scalar unit is busy 99% of the time. Replace loops of GetValue and SetValue with copies and vector calls on long tiles.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:18":60672.0,"kernel.asc:19":52480.0,"kernel.asc:21":2.0},"parts":[{"microseconds":63.615556306,"name":"mul"}],"shares":{"copy_in":0.0,"copy_out":0.0,"cores":0.0208333333333,"memory":0.000152786474932,"scalar":0.988192953032,"vector":0.0},"timeline":[{"end_us":63.6155563056,"pipe":"scalar","place":"kernel.asc:21","start_us":0.751111112434}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[],"wrong_part":""}}','// Written by the built-in generator. Schedule: none.
// It is for the sizes in its task.
// Checksums: sizes 3406177d, schedule ba768b33, code 5a6459de.
#ifndef READING_HELPERS
#define READING_HELPERS
#include __FILE_NAME__  // for the helpers, at its end

//// PART mul: mul

// One element at a time, on one core.
extern "C" __global__ __aicore__ void mul_nest(GM_ADDR gm_in_x, GM_ADDR gm_out_result) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GlobalTensor<float> in_x;
    in_x.SetGlobalBuffer((__gm__ float*)gm_in_x, 4096);
    GlobalTensor<float> out_result;
    out_result.SetGlobalBuffer((__gm__ float*)gm_out_result, 4096);
    for (int64_t i0 = 0; i0 < 4096; ++i0) {
        const Vec v0 = in_x.GetValue(i0);
        out_result.SetValue(i0, v0 * v0);
    }
}

size_t scratch_of_mul() { return 0; }

void part_mul(uint8_t* in_x, uint8_t* out_result, char* scratch, void* stream) {
    mul_nest<<<1, nullptr, stream>>>(in_x, out_result);
}

//// RUN
// After mul, mul is out[0].

extern "C" size_t workspace_bytes(const int64_t*) {
    size_t scratch = 0;
    if (scratch_of_mul() > scratch) scratch = scratch_of_mul();
    return 0 + scratch;
}

extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* workspace, void* stream) {
    part_mul((uint8_t*)in[0], (uint8_t*)out[0], (char*)workspace + 0, stream);
}

#else  // READING_HELPERS

//// HELPER ascend/scalar.h
#include "kernel_operator.h"

using namespace AscendC;

// The device has no maths library, so its scalar functions are written out, over these few words.
#define INLINE __aicore__ static inline
constexpr int kLanes = 1;
using Vec = float;
using Bits = int32_t;
union FloatBits {
    float value;
    int32_t bits;
};

INLINE Vec splat(float value) { return value; }
INLINE Bits bits_of(Vec x) { return FloatBits{.value = x}.bits; }
INLINE Vec from_bits(Bits x) { return FloatBits{.bits = x}.value; }
INLINE Vec to_float(Bits x) { return static_cast<float>(x); }
INLINE float lane_of(Vec x, int) { return x; }
INLINE Vec square_root(Vec x) { return sqrt(x); }
INLINE int32_t least(int64_t a, int64_t b) { return static_cast<int32_t>(a < b ? a : b); }

// On the host: how many blocks to launch.
static inline uint32_t blocks_for(int64_t cores, int64_t tiles) { return uint32_t(tiles < cores ? tiles : cores); }

#endif  // READING_HELPERS
');
INSERT INTO "attempts" VALUES(2,'76dd9067b64adfdc9a3822c2407acc62f73e90eb','4993ecd7b1aa5916b65f16a8b2999949','{"author":"builtin","candidate":{"parts":[{"author":"","key":"23aa6d32b2a9ff55","name":"mul","operators":["mul"],"steps":["vectorise mul","tile mul i0","split mul i0 1024","bind mul 48"]}],"schedule":{"bodies":[],"text":"vectorise *\nbind *\n"},"summary":"Spread tiles over all vector cores"},"commit":"76dd9067b64adfdc9a3822c2407acc62f73e90eb","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":2,"parent":"31bec2c5138ead30c98b4bbed128fefe0edeb996","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"epsilon":0.05,"lambda":3,"pool":[{"admission":"chosen","chosen":true,"credited":true,"detail":"","effect":"added `vectorise *; bind *`","item":"ascend/all-cores","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","q_after":0.1998612155404134,"q_before":0.0,"similarity":0.500979483127594,"title":"Spread tiles over all vector cores","use":"applied","visits":0},{"admission":"chosen","chosen":true,"credited":false,"detail":"","effect":"","item":"ascend/vector-calls","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.44905024766921997,"title":"Use vector calls on tiles","use":"unused","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it would change nothing in this kernel: for `mul`, a stage that cannot move lies between them","effect":"","item":"fuse","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.4738791286945343,"title":"Fuse neighbouring operators","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/medium-tiles","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2932942509651184,"title":"Use tiles of a third of the buffer","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/large-tiles","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2666666805744171,"title":"Fill the unified buffer with large tiles","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/double-buffer","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.26490649580955505,"title":"Double-buffer the queues","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/next-layout","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2631807029247284,"title":"Try the next best layout of tiles","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"the start point has no `// tune:` value left to try","effect":"","item":"tune-constants","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.24902914464473724,"title":"Offer constants for tuning","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `large`","effect":"","item":"ascend/bypass-l2","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.22360680997371674,"title":"Let streamed tensors bypass L2","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `lookup`","effect":"","item":"ascend/atomic-scatter","kind":"practice","matched":["scalar (the bottleneck)"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.20177331566810608,"title":"Scatter whole rows with atomic copies","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `matmul`","effect":"","item":"ascend/cube","kind":"practice","matched":["scalar (the bottleneck)"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.18731717765331268,"title":"Multiply on the cube, through Matmul","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `reduction`","effect":"","item":"split-reductions","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.06454972922801971,"title":"Split long reductions across cores","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `reduction`","effect":"","item":"ascend/keep-rows","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.06337243318557739,"title":"Keep the row in the unified buffer","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `weights`","effect":"","item":"prepare-weights","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.0629940778017044,"title":"Prepare the weights once","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `matmul`","effect":"","item":"ascend/shift-taps","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.06052275374531746,"title":"Shift a convolution''s matrix instead of copying it","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `reduction`","effect":"","item":"one-pass","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.057448506355285645,"title":"Stream dependent reductions through one pass","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `matmul`","effect":"","item":"sum-first","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.05530013144016266,"title":"Sum before multiplying","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `fuse`","effect":"","item":"recompute","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.0,"title":"Recompute instead of storing","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"trace/4993ecd7b1aa/1","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.7637627124786377,"title":"square #1: feasible","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/swiglu","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.5091751217842102,"title":"swiglu: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/softmax","kind":"trace","matched":["pointwise","mul","scalar"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.45469892024993896,"title":"softmax: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/add_rms_norm-bfloat16","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.43643584847450256,"title":"add_rms_norm in bfloat16: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/huber_loss","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.40824830532073975,"title":"huber_loss: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/mean_pool","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.40824830532073975,"title":"mean_pool: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/add_rms_norm","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.39254051446914673,"title":"add_rms_norm: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/softmax-float16","kind":"trace","matched":["pointwise","mul","scalar"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.3757346272468567,"title":"softmax in float16: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/rotary","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.34641021490097046,"title":"rotary: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/group_norm_silu","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.3302891254425049,"title":"group_norm_silu: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/layer_norm","kind":"trace","matched":["pointwise","scalar"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.3094922602176666,"title":"layer_norm: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/bias_gelu","kind":"trace","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2780192494392395,"title":"bias_gelu: a verified kernel","use":"not offered","visits":0}],"query":"pointwise mul scalar","seed":14303003905671349321,"start_points":[{"admission":"chosen","chosen":true,"credited":true,"detail":"","effect":"","item":"start/4993ecd7b1aa/1","kind":null,"matched":[],"merit":"value","q_after":0.1998612155404134,"q_before":0.0,"similarity":null,"title":"#1, 63.6 us modelled","use":"not offered","visits":0}]},"revoked":false,"reward":{"deviation":1.0,"mean":0.0,"normalised":0.9993060777020669,"raw":0.9993060777020669},"stage":"refining","target":"ascend-emu","task":"square","updates":[{"is_visit":true,"item":"ascend/all-cores","rate":0.2,"reward":0.9993060777020669,"stage":"refining","target":"ascend-emu"},{"is_visit":true,"item":"start/4993ecd7b1aa/1","rate":0.2,"reward":0.9993060777020669,"stage":"refining","target":"ascend-emu"},{"is_visit":false,"item":"start/4993ecd7b1aa/2","rate":1.0,"reward":0.9993060777020669,"stage":"refining","target":"ascend-emu"}],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":{"speedup":53.6765039418215,"standing":"faster"},"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed, and 3 fresh ones","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.185165792,"is_disturbed":false,"kind":"modelled","low":1.185165792,"machine":"","microseconds":1.185165792,"preparation":null,"profile":{"bottleneck":"cores","bytes":32768.0,"diagnosis":"Only 8% of the chip''s cores are at work. Launch a block for each of its 48 vector cores, and give them equal parts. Launching takes 64% of the time.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:132":32.0,"kernel.asc:133":32.0,"kernel.asc:155":1204.59574468,"kernel.asc:168":804.242424242,"kernel.asc:31":8.0,"kernel.asc:42":8.0,"kernel.asc:43":8.0,"kernel.asc:48":16.0,"kernel.asc:52":16.0,"kernel.asc:53":244.0,"kernel.asc:54":16.0,"kernel.asc:57":16.0},"parts":[{"microseconds":1.185165792,"name":"mul"}],"shares":{"copy_in":0.139307022525,"copy_out":0.0923844003654,"cores":0.0833333333333,"memory":0.00546736254776,"scalar":0.0243753988479,"vector":0.0267191871987},"timeline":[{"end_us":0.900016261891,"pipe":"scalar","place":"kernel.asc:42","start_us":0.871124017374},{"end_us":1.04400461632,"pipe":"copy_in","place":"kernel.asc:155","start_us":0.87890269859},{"end_us":1.07567496127,"pipe":"vector","place":"kernel.asc:53","start_us":1.04400461632},{"end_us":1.18516579233,"pipe":"copy_out","place":"kernel.asc:168","start_us":1.07567496127}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[],"wrong_part":""}}','// Written by the built-in generator. Schedule:
//   vectorise *
//   bind *
// It is for the sizes in its task.
// Checksums: sizes 3406177d, schedule 920b1f81, code 2d1a746e.
#ifndef READING_HELPERS
#define READING_HELPERS
#include __FILE_NAME__  // for the helpers, at its end

//// PART mul: mul

namespace mul_nest_sizes {
    constexpr int32_t kWidth = 1024;
    constexpr int32_t kLines = 1, kBuffers = 1;
    // How many elements a tensor has room for. Tiles an odd number of repeats apart use different banks.
    constexpr int32_t kTile = ((kLines * kWidth + 63) / 64 | 1) * 64;
    constexpr int32_t kLine = (kWidth + 63) / 64 * 64, kColumn = (kLines + 63) / 64 * 64;
    constexpr bool kHasGaps = kLines > 1 && (4096 % kWidth != 0);
    static_assert(kWidth % 8 == 0 && kTile <= 255 * 64);
    constexpr int32_t kCores = 48;
    static uint32_t blocks() { return blocks_for(kCores, ((4096 + kWidth - 1) / kWidth)); }
}
// On the vector cores, in tiles of kLines x kWidth.
extern "C" __global__ __aicore__ void mul_nest(GM_ADDR gm_in_x, GM_ADDR gm_out_result) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    using namespace mul_nest_sizes;
    GlobalTensor<float> in_x;
    in_x.SetGlobalBuffer((__gm__ float*)gm_in_x, 4096);
    GlobalTensor<float> out_result;
    out_result.SetGlobalBuffer((__gm__ float*)gm_out_result, 4096);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inbound;
    pipe.InitBuffer(inbound, kBuffers, 4 * kTile);
    TQue<TPosition::VECOUT, 1> outbound;
    pipe.InitBuffer(outbound, kBuffers, 4 * kTile);
    if constexpr (kHasGaps) {
        clear_queue<kBuffers>(inbound);
        clear_queue<kBuffers>(outbound);
        PipeBarrier<PIPE_ALL>();
    }
    const int64_t i0_tiles = (4096 + kWidth - 1) / kWidth;
    for (int64_t item = GetBlockIdx(); item < i0_tiles; item += GetBlockNum()) {
        const int64_t i0 = item * kWidth;
        const int32_t lines = 1;
        const int32_t width = least(kWidth, 4096 - i0);
        const Span span{lines, width, kWidth};
        const int32_t count = span.count();
        auto batch1 = inbound.AllocTensor<uint8_t>();
        const auto in_x_tile1 = batch1[0].ReinterpretCast<float>();
        copy_in(in_x_tile1, in_x, i0, 0, span);
        hand_over(inbound, batch1);
        auto result1 = outbound.AllocTensor<float>();
        Mul(result1, in_x_tile1, in_x_tile1, count);
        inbound.FreeTensor(batch1);
        hand_over(outbound, result1);
        copy_out(out_result, i0, 0, result1, span);
        outbound.FreeTensor(result1);
    }
}

size_t scratch_of_mul() { return 0; }

void part_mul(uint8_t* in_x, uint8_t* out_result, char* scratch, void* stream) {
    mul_nest<<<mul_nest_sizes::blocks(), nullptr, stream>>>(in_x, out_result);
}

//// RUN
// After mul, mul is out[0].

extern "C" size_t workspace_bytes(const int64_t*) {
    size_t scratch = 0;
    if (scratch_of_mul() > scratch) scratch = scratch_of_mul();
    return 0 + scratch;
}

extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* workspace, void* stream) {
    part_mul((uint8_t*)in[0], (uint8_t*)out[0], (char*)workspace + 0, stream);
}

#else  // READING_HELPERS

//// HELPER ascend/scalar.h
#include "kernel_operator.h"

using namespace AscendC;

// The device has no maths library, so its scalar functions are written out, over these few words.
#define INLINE __aicore__ static inline
constexpr int kLanes = 1;
using Vec = float;
using Bits = int32_t;
union FloatBits {
    float value;
    int32_t bits;
};

INLINE Vec splat(float value) { return value; }
INLINE Bits bits_of(Vec x) { return FloatBits{.value = x}.bits; }
INLINE Vec from_bits(Bits x) { return FloatBits{.bits = x}.value; }
INLINE Vec to_float(Bits x) { return static_cast<float>(x); }
INLINE float lane_of(Vec x, int) { return x; }
INLINE Vec square_root(Vec x) { return sqrt(x); }
INLINE int32_t least(int64_t a, int64_t b) { return static_cast<int32_t>(a < b ? a : b); }

// On the host: how many blocks to launch.
static inline uint32_t blocks_for(int64_t cores, int64_t tiles) { return uint32_t(tiles < cores ? tiles : cores); }

//// HELPER ascend/tiles.h, for mul
using Tile = LocalTensor<float>;

// The part of a tile that is in use: `lines` of `width` elements, which start `pitch` apart.
struct Span {
    int32_t lines, width, pitch;

    __aicore__ inline int32_t count() const { return (lines - 1) * pitch + width; }
};

// The vector unit takes 256 bytes at a time.
INLINE int32_t whole_repeats(int32_t count) {
    return (count + 63) / 64 * 64;
}
INLINE Span one_line(int32_t width) { return Span{1, width, whole_repeats(width)}; }

template <class T>
INLINE LocalTensor<T> reserve(TPipe& pipe, TBuf<TPosition::VECCALC>& buffer, int32_t count) {
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

// Makes the next pipe wait until the last has filled `tensor`.
template <class Queue, class T> INLINE void hand_over(Queue& queue, const LocalTensor<T>& tensor) {
    queue.EnQue(tensor);
    queue.template DeQue<T>();
}

// One copy takes up to 4095 lines, with a gap that is not negative between them.
INLINE int32_t lines_at_once(int64_t gap) {
    return gap >= 0 && gap <= 0x7fffffff ? 4095 : 1;
}

template <class T> INLINE DataCopyExtParams copy_of(int32_t lines, int32_t width) {
    return DataCopyExtParams{uint16_t(lines), uint32_t(width * sizeof(T)), 0, 0, 0};
}

// In global memory the lines begin at `start`, and lie `stride` apart.
template <class T>
INLINE void copy_in(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t start,
                          int64_t stride, Span span) {
    if (stride == span.width && span.width == span.pitch) span = one_line(span.count());
    const int64_t gap = (stride - span.width) * int64_t(sizeof(T));
    for (int32_t line = 0; line < span.lines; line += lines_at_once(gap)) {
        DataCopyExtParams copy = copy_of<T>(least(lines_at_once(gap), span.lines - line), span.width);
        if (copy.blockCount > 1)
            copy.srcStride = gap, copy.dstStride = (span.pitch - span.width) * sizeof(T) / 32;
        DataCopyPad(to[line * span.pitch], from[start + line * stride], copy, DataCopyPadExtParams<T>());
    }
}

template <class T>
INLINE void copy_out(const GlobalTensor<T>& to, int64_t start, int64_t stride,
                           const LocalTensor<T>& from, Span span) {
    if (stride == span.width && span.width == span.pitch) span = one_line(span.count());
    const int64_t gap = (stride - span.width) * int64_t(sizeof(T));
    for (int32_t line = 0; line < span.lines; line += lines_at_once(gap)) {
        DataCopyExtParams copy = copy_of<T>(least(lines_at_once(gap), span.lines - line), span.width);
        if (copy.blockCount > 1)
            copy.dstStride = gap, copy.srcStride = (span.pitch - span.width) * sizeof(T) / 32;
        DataCopyPad(to[start + line * stride], from[line * span.pitch], copy);
    }
}

//// HELPER ascend/clear.h, for mul
// Calls run over the gaps between a tile''s lines, so those start as zeros and not as another kernel''s data.
INLINE void clear(const Tile& tile) {
    Duplicate(tile, 0.0f, int32_t(tile.GetSize()));
}

template <int32_t kBuffers, class Queue> INLINE void clear_queue(Queue& queue) {
    Tile tile = queue.template AllocTensor<float>();
    clear(tile);
    if constexpr (kBuffers > 1) clear_queue<kBuffers - 1>(queue);
    queue.FreeTensor(tile);
}

#endif  // READING_HELPERS
');
INSERT INTO "attempts" VALUES(3,'f9f0108cfcffd459c4c082736580d39d16e27dd5','4993ecd7b1aa5916b65f16a8b2999949','{"author":"hand edit","candidate":{"parts":[{"author":"hand edit","key":"23aa6d32b2a9ff55","name":"mul","operators":["mul"],"steps":[]}],"schedule":{"bodies":[{"author":"hand edit","has_products":false,"helpers":["ascend/scalar.h","ascend/tiles.h","ascend/clear.h"],"key":"23aa6d32b2a9ff55","operators":["mul"],"part":"mul","ports":[{"buffer":"in_x","layout":"float32[4096]","use":"read"},{"buffer":"out_result","layout":"float32[4096]","use":"written"}],"text":"namespace mul_nest_sizes {\n    constexpr int32_t kWidth = 1024;\n    constexpr int32_t kLines = 1, kBuffers = 1;\n    // How many elements a tensor has room for. Tiles an odd number of repeats apart use different banks.\n    constexpr int32_t kTile = ((kLines * kWidth + 63) / 64 | 1) * 64;\n    constexpr int32_t kLine = (kWidth + 63) / 64 * 64, kColumn = (kLines + 63) / 64 * 64;\n    constexpr bool kHasGaps = kLines > 1 && (4096 % kWidth != 0);\n    static_assert(kWidth % 8 == 0 && kTile <= 255 * 64);\n    constexpr int32_t kCores = 48;\n    static uint32_t blocks() { return blocks_for(kCores, ((4096 + kWidth - 1) / kWidth)); }\n}\n// On the vector cores, in tiles of kLines x kWidth.\nextern \"C\" __global__ __aicore__ void mul_nest(GM_ADDR gm_in_x, GM_ADDR gm_out_result) {\n    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);\n    using namespace mul_nest_sizes;\n    GlobalTensor<float> in_x;\n    in_x.SetGlobalBuffer((__gm__ float*)gm_in_x, 4096);\n    GlobalTensor<float> out_result;\n    out_result.SetGlobalBuffer((__gm__ float*)gm_out_result, 4096);\n    TPipe pipe;\n    TQue<TPosition::VECIN, 1> inbound;\n    pipe.InitBuffer(inbound, kBuffers, 4 * kTile);\n    TQue<TPosition::VECOUT, 1> outbound;\n    pipe.InitBuffer(outbound, kBuffers, 4 * kTile);\n    if constexpr (kHasGaps) {\n        clear_queue<kBuffers>(inbound);\n        clear_queue<kBuffers>(outbound);\n        PipeBarrier<PIPE_ALL>();\n    }\n    const int64_t i0_tiles = (4096 + kWidth - 1) / kWidth;\n    for (int64_t item = GetBlockIdx(); item < i0_tiles; item += GetBlockNum()) {\n        const int64_t i0 = item * kWidth;\n        const int32_t lines = 1;\n        const int32_t width = least(kWidth, 4096 - i0);\n        const Span span{lines, width, kWidth};\n        const int32_t count = span.count();\n        auto batch1 = inbound.AllocTensor<uint8_t>();\n        const auto in_x_tile1 = batch1[0].ReinterpretCast<float>();\n        copy_in(in_x_tile1, in_x, i0, 0, span);\n        hand_over(inbound, batch1);\n        auto result1 = outbound.AllocTensor<float>();\n        Mul(result1, in_x_tile1, in_x_tile1, count);\n        inbound.FreeTensor(batch1);\n        hand_over(outbound, result1);\n        copy_out(out_result, i0, 0, result1, span);\n        outbound.FreeTensor(result1);\n    }\n}\n\n// It needs no scratch space.\nsize_t scratch_of_mul() { return 0; }\n\nvoid part_mul(uint8_t* in_x, uint8_t* out_result, char* scratch, void* stream) {\n    mul_nest<<<mul_nest_sizes::blocks(), nullptr, stream>>>(in_x, out_result);\n}\n"}],"text":"vectorise *\nbind *\n"},"summary":"From edited.asc"},"commit":"f9f0108cfcffd459c4c082736580d39d16e27dd5","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":3,"parent":"76dd9067b64adfdc9a3822c2407acc62f73e90eb","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"epsilon":0.0,"lambda":0,"pool":[],"query":"","seed":0,"start_points":[]},"revoked":false,"reward":{"deviation":1.0,"mean":0.9993060777020669,"normalised":-0.9993060777020669,"raw":0.0},"stage":"refining","target":"ascend-emu","task":"square","updates":[{"is_visit":false,"item":"start/4993ecd7b1aa/3","rate":1.0,"reward":-0.9993060777020669,"stage":"refining","target":"ascend-emu"}],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":{"speedup":1.0,"standing":"tie"},"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.185165792,"is_disturbed":false,"kind":"modelled","low":1.185165792,"machine":"","microseconds":1.185165792,"preparation":null,"profile":{"bottleneck":"cores","bytes":32768.0,"diagnosis":"Only 8% of the chip''s cores are at work. Launch a block for each of its 48 vector cores, and give them equal parts. Launching takes 64% of the time.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:133":32.0,"kernel.asc:134":32.0,"kernel.asc:156":1204.59574468,"kernel.asc:169":804.242424242,"kernel.asc:31":8.0,"kernel.asc:42":8.0,"kernel.asc:43":8.0,"kernel.asc:48":16.0,"kernel.asc:52":16.0,"kernel.asc:53":244.0,"kernel.asc:54":16.0,"kernel.asc:57":16.0},"parts":[{"microseconds":1.185165792,"name":"mul"}],"shares":{"copy_in":0.139307022525,"copy_out":0.0923844003654,"cores":0.0833333333333,"memory":0.00546736254776,"scalar":0.0243753988479,"vector":0.0267191871987},"timeline":[{"end_us":0.900016261891,"pipe":"scalar","place":"kernel.asc:42","start_us":0.871124017374},{"end_us":1.04400461632,"pipe":"copy_in","place":"kernel.asc:156","start_us":0.87890269859},{"end_us":1.07567496127,"pipe":"vector","place":"kernel.asc:53","start_us":1.04400461632},{"end_us":1.18516579233,"pipe":"copy_out","place":"kernel.asc:169","start_us":1.07567496127}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[],"wrong_part":""}}','// Written by the built-in generator. Schedule:
//   vectorise *
//   bind *
// It is for the sizes in its task.
// Checksums: sizes 3406177d, schedule 920b1f81, code 2d1a746e.
#ifndef READING_HELPERS
#define READING_HELPERS
#include __FILE_NAME__  // for the helpers, at its end

//// PART mul: mul

namespace mul_nest_sizes {
    constexpr int32_t kWidth = 1024;
    constexpr int32_t kLines = 1, kBuffers = 1;
    // How many elements a tensor has room for. Tiles an odd number of repeats apart use different banks.
    constexpr int32_t kTile = ((kLines * kWidth + 63) / 64 | 1) * 64;
    constexpr int32_t kLine = (kWidth + 63) / 64 * 64, kColumn = (kLines + 63) / 64 * 64;
    constexpr bool kHasGaps = kLines > 1 && (4096 % kWidth != 0);
    static_assert(kWidth % 8 == 0 && kTile <= 255 * 64);
    constexpr int32_t kCores = 48;
    static uint32_t blocks() { return blocks_for(kCores, ((4096 + kWidth - 1) / kWidth)); }
}
// On the vector cores, in tiles of kLines x kWidth.
extern "C" __global__ __aicore__ void mul_nest(GM_ADDR gm_in_x, GM_ADDR gm_out_result) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    using namespace mul_nest_sizes;
    GlobalTensor<float> in_x;
    in_x.SetGlobalBuffer((__gm__ float*)gm_in_x, 4096);
    GlobalTensor<float> out_result;
    out_result.SetGlobalBuffer((__gm__ float*)gm_out_result, 4096);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inbound;
    pipe.InitBuffer(inbound, kBuffers, 4 * kTile);
    TQue<TPosition::VECOUT, 1> outbound;
    pipe.InitBuffer(outbound, kBuffers, 4 * kTile);
    if constexpr (kHasGaps) {
        clear_queue<kBuffers>(inbound);
        clear_queue<kBuffers>(outbound);
        PipeBarrier<PIPE_ALL>();
    }
    const int64_t i0_tiles = (4096 + kWidth - 1) / kWidth;
    for (int64_t item = GetBlockIdx(); item < i0_tiles; item += GetBlockNum()) {
        const int64_t i0 = item * kWidth;
        const int32_t lines = 1;
        const int32_t width = least(kWidth, 4096 - i0);
        const Span span{lines, width, kWidth};
        const int32_t count = span.count();
        auto batch1 = inbound.AllocTensor<uint8_t>();
        const auto in_x_tile1 = batch1[0].ReinterpretCast<float>();
        copy_in(in_x_tile1, in_x, i0, 0, span);
        hand_over(inbound, batch1);
        auto result1 = outbound.AllocTensor<float>();
        Mul(result1, in_x_tile1, in_x_tile1, count);
        inbound.FreeTensor(batch1);
        hand_over(outbound, result1);
        copy_out(out_result, i0, 0, result1, span);
        outbound.FreeTensor(result1);
    }
}

// It needs no scratch space.
size_t scratch_of_mul() { return 0; }

void part_mul(uint8_t* in_x, uint8_t* out_result, char* scratch, void* stream) {
    mul_nest<<<mul_nest_sizes::blocks(), nullptr, stream>>>(in_x, out_result);
}

//// RUN
// After mul, mul is out[0].

extern "C" size_t workspace_bytes(const int64_t*) {
    size_t scratch = 0;
    if (scratch_of_mul() > scratch) scratch = scratch_of_mul();
    return 0 + scratch;
}

extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* workspace, void* stream) {
    part_mul((uint8_t*)in[0], (uint8_t*)out[0], (char*)workspace + 0, stream);
}

#else  // READING_HELPERS

//// HELPER ascend/scalar.h
#include "kernel_operator.h"

using namespace AscendC;

// The device has no maths library, so its scalar functions are written out, over these few words.
#define INLINE __aicore__ static inline
constexpr int kLanes = 1;
using Vec = float;
using Bits = int32_t;
union FloatBits {
    float value;
    int32_t bits;
};

INLINE Vec splat(float value) { return value; }
INLINE Bits bits_of(Vec x) { return FloatBits{.value = x}.bits; }
INLINE Vec from_bits(Bits x) { return FloatBits{.bits = x}.value; }
INLINE Vec to_float(Bits x) { return static_cast<float>(x); }
INLINE float lane_of(Vec x, int) { return x; }
INLINE Vec square_root(Vec x) { return sqrt(x); }
INLINE int32_t least(int64_t a, int64_t b) { return static_cast<int32_t>(a < b ? a : b); }

// On the host: how many blocks to launch.
static inline uint32_t blocks_for(int64_t cores, int64_t tiles) { return uint32_t(tiles < cores ? tiles : cores); }

//// HELPER ascend/tiles.h, for mul
using Tile = LocalTensor<float>;

// The part of a tile that is in use: `lines` of `width` elements, which start `pitch` apart.
struct Span {
    int32_t lines, width, pitch;

    __aicore__ inline int32_t count() const { return (lines - 1) * pitch + width; }
};

// The vector unit takes 256 bytes at a time.
INLINE int32_t whole_repeats(int32_t count) {
    return (count + 63) / 64 * 64;
}
INLINE Span one_line(int32_t width) { return Span{1, width, whole_repeats(width)}; }

template <class T>
INLINE LocalTensor<T> reserve(TPipe& pipe, TBuf<TPosition::VECCALC>& buffer, int32_t count) {
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

// Makes the next pipe wait until the last has filled `tensor`.
template <class Queue, class T> INLINE void hand_over(Queue& queue, const LocalTensor<T>& tensor) {
    queue.EnQue(tensor);
    queue.template DeQue<T>();
}

// One copy takes up to 4095 lines, with a gap that is not negative between them.
INLINE int32_t lines_at_once(int64_t gap) {
    return gap >= 0 && gap <= 0x7fffffff ? 4095 : 1;
}

template <class T> INLINE DataCopyExtParams copy_of(int32_t lines, int32_t width) {
    return DataCopyExtParams{uint16_t(lines), uint32_t(width * sizeof(T)), 0, 0, 0};
}

// In global memory the lines begin at `start`, and lie `stride` apart.
template <class T>
INLINE void copy_in(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t start,
                          int64_t stride, Span span) {
    if (stride == span.width && span.width == span.pitch) span = one_line(span.count());
    const int64_t gap = (stride - span.width) * int64_t(sizeof(T));
    for (int32_t line = 0; line < span.lines; line += lines_at_once(gap)) {
        DataCopyExtParams copy = copy_of<T>(least(lines_at_once(gap), span.lines - line), span.width);
        if (copy.blockCount > 1)
            copy.srcStride = gap, copy.dstStride = (span.pitch - span.width) * sizeof(T) / 32;
        DataCopyPad(to[line * span.pitch], from[start + line * stride], copy, DataCopyPadExtParams<T>());
    }
}

template <class T>
INLINE void copy_out(const GlobalTensor<T>& to, int64_t start, int64_t stride,
                           const LocalTensor<T>& from, Span span) {
    if (stride == span.width && span.width == span.pitch) span = one_line(span.count());
    const int64_t gap = (stride - span.width) * int64_t(sizeof(T));
    for (int32_t line = 0; line < span.lines; line += lines_at_once(gap)) {
        DataCopyExtParams copy = copy_of<T>(least(lines_at_once(gap), span.lines - line), span.width);
        if (copy.blockCount > 1)
            copy.dstStride = gap, copy.srcStride = (span.pitch - span.width) * sizeof(T) / 32;
        DataCopyPad(to[start + line * stride], from[line * span.pitch], copy);
    }
}

//// HELPER ascend/clear.h, for mul
// Calls run over the gaps between a tile''s lines, so those start as zeros and not as another kernel''s data.
INLINE void clear(const Tile& tile) {
    Duplicate(tile, 0.0f, int32_t(tile.GetSize()));
}

template <int32_t kBuffers, class Queue> INLINE void clear_queue(Queue& queue) {
    Tile tile = queue.template AllocTensor<float>();
    clear(tile);
    if constexpr (kBuffers > 1) clear_queue<kBuffers - 1>(queue);
    queue.FreeTensor(tile);
}

#endif  // READING_HELPERS
');
CREATE TABLE baselines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE items (
    sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, targets TEXT NOT NULL,
    tags TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL, origin TEXT NOT NULL, task TEXT NOT NULL,
    author TEXT NOT NULL, rest TEXT NOT NULL, code TEXT);
INSERT INTO "items" VALUES(1,'trace/4993ecd7b1aa/1','trace','ascend-emu','pointwisemul','square #1: feasible','the plain lowering.
It takes x float32 [4096], and gives result float32 [4096].','31bec2c5138ead30c98b4bbed128fefe0edeb996','square','builtin','',NULL);
INSERT INTO "items" VALUES(2,'trace/4993ecd7b1aa/2','trace','ascend-emu','pointwisemul','square #2: 53.68x the best so far','Spread tiles over all vector cores.
It takes x float32 [4096], and gives result float32 [4096].','76dd9067b64adfdc9a3822c2407acc62f73e90eb','square','builtin','{"recipe":{"needs":[],"steps":"vectorise *\nbind *\n","tunes_constants":false}}',NULL);
INSERT INTO "items" VALUES(3,'trace/4993ecd7b1aa/3','trace','ascend-emu','pointwisemul','square #3: 1.00x the best so far','From edited.asc.
It takes x float32 [4096], and gives result float32 [4096].','f9f0108cfcffd459c4c082736580d39d16e27dd5','square','hand edit','',NULL);
INSERT INTO "items" VALUES(4,'note/5c8cf35dfc','practice','ascend-emucpuascendcuda','','Mind the tail.','Mind the tail.','user','','user','','');
CREATE TABLE journal (sequence INTEGER PRIMARY KEY, git_blob TEXT NOT NULL);
INSERT INTO "journal" VALUES(1,'4d6b2d1e36370c7fe56b38cfb52ac8bfb6923b5d');
INSERT INTO "journal" VALUES(2,'393e302cb81b76721f3cbe66cdb20b7b38f34305');
INSERT INTO "journal" VALUES(3,'ba22096e92393fffba9fd8839224b52fe22ac350');
CREATE TABLE merges (sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE outlines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "outlines" VALUES(1,'{"author":"builtin","candidate":{"summary":"the plain lowering"},"commit":"31bec2c5138ead30c98b4bbed128fefe0edeb996","is_outline":true,"number":1,"problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"mean":0.0,"normalised":1.0,"raw":1.0},"target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":63.615556306,"is_disturbed":false,"kind":"modelled","low":63.615556306,"machine":"","microseconds":63.615556306,"preparation":null,"profile":{"bottleneck":"scalar","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"parts":[],"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
INSERT INTO "outlines" VALUES(2,'{"author":"builtin","candidate":{"summary":"Spread tiles over all vector cores"},"commit":"76dd9067b64adfdc9a3822c2407acc62f73e90eb","is_outline":true,"number":2,"parent":"31bec2c5138ead30c98b4bbed128fefe0edeb996","problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"mean":0.0,"normalised":0.9993060777020669,"raw":0.9993060777020669},"stage":"refining","target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"comparison":{"speedup":53.6765039418215,"standing":"faster"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.185165792,"is_disturbed":false,"kind":"modelled","low":1.185165792,"machine":"","microseconds":1.185165792,"preparation":null,"profile":{"bottleneck":"cores","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"parts":[],"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
INSERT INTO "outlines" VALUES(3,'{"author":"hand edit","candidate":{"summary":"From edited.asc"},"commit":"f9f0108cfcffd459c4c082736580d39d16e27dd5","is_outline":true,"number":3,"parent":"76dd9067b64adfdc9a3822c2407acc62f73e90eb","problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"mean":0.9993060777020669,"normalised":-0.9993060777020669,"raw":0.0},"stage":"refining","target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"comparison":{"speedup":1.0,"standing":"tie"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.185165792,"is_disturbed":false,"kind":"modelled","low":1.185165792,"machine":"","microseconds":1.185165792,"preparation":null,"profile":{"bottleneck":"cores","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"parts":[],"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
CREATE TABLE problems (id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
INSERT INTO "problems" VALUES('4993ecd7b1aa5916b65f16a8b2999949','{"chip":"","degenerate":false,"dtype":null,"eval":false,"export_failure":"","flops":4096.0,"graph":{"inputs":["tensors_0"],"nodes":[{"op":"mul","operands":{"other":{"numbers":[],"tensors":["tensors_0"],"word":""},"self":{"numbers":[],"tensors":["tensors_0"],"word":""}},"results":[{"dtype":"float32","formulas":[],"name":"mul","role":"result","shape":[4096]}]}],"outputs":["mul"]},"hardware":null,"id":"4993ecd7b1aa5916b65f16a8b2999949","inputs":[{"dtype":"float32","formulas":[],"name":"x","role":"argument","shape":[4096]}],"listed_flops":[],"outputs":[{"dtype":"float32","formulas":[],"name":"result","role":"result","shape":[4096]}],"overrides":{},"paper_shortcuts":[],"result_form":"results[0]","runnable":{"files":[],"hidden":[],"modules":{},"name":"","needs":null,"text":"import torch\n\nclass Model(torch.nn.Module):\n\n    def forward(self, x):\n        return x * x\n\ndef get_inputs():\n    return [torch.rand(4096)]","variables":{}},"scalars":[],"sizes":{},"target":"ascend-emu","task":{"files":[],"hidden":[],"modules":{},"name":"square","needs":{"libraries":{},"missing_files":[],"missing_variables":[]},"text":"import torch\n\n\nclass Model(torch.nn.Module):\n    def forward(self, x):\n        return x * x\n\n\ndef get_inputs():\n    return [torch.rand(4096)]\n","variables":{}},"varying":[],"warnings":[],"written_sizes":{}}');
CREATE TABLE refining_rewards (sequence INTEGER PRIMARY KEY, target TEXT NOT NULL, raw REAL NOT NULL);
INSERT INTO "refining_rewards" VALUES(2,'ascend-emu',9.99306077702066919421e-01);
CREATE TABLE revocations (git_commit TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE steering (
    sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, state TEXT NOT NULL, task TEXT NOT NULL DEFAULT '',
    target TEXT NOT NULL DEFAULT '');
INSERT INTO "steering" VALUES(1,'note/5c8cf35dfc','pinned','','');
CREATE TABLE value_updates (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL, item TEXT NOT NULL, stage TEXT NOT NULL,
    target TEXT NOT NULL, reward REAL NOT NULL, rate REAL NOT NULL, is_visit INTEGER NOT NULL);
INSERT INTO "value_updates" VALUES(1,'76dd9067b64adfdc9a3822c2407acc62f73e90eb','ascend/all-cores','refining','ascend-emu',9.99306077702066919421e-01,0.2,1);
INSERT INTO "value_updates" VALUES(2,'76dd9067b64adfdc9a3822c2407acc62f73e90eb','start/4993ecd7b1aa/1','refining','ascend-emu',9.99306077702066919421e-01,0.2,1);
INSERT INTO "value_updates" VALUES(3,'76dd9067b64adfdc9a3822c2407acc62f73e90eb','start/4993ecd7b1aa/2','refining','ascend-emu',9.99306077702066919421e-01,1.0,0);
INSERT INTO "value_updates" VALUES(4,'f9f0108cfcffd459c4c082736580d39d16e27dd5','start/4993ecd7b1aa/3','refining','ascend-emu',-9.99306077702066919421e-01,1.0,0);
CREATE TABLE withdrawn_rewards (git_commit TEXT PRIMARY KEY);
CREATE INDEX attempts_by_problem ON attempts (problem);
CREATE INDEX value_updates_by_item ON value_updates (item);
COMMIT;

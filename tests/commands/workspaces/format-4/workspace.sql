PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE attempts (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL UNIQUE, problem TEXT NOT NULL, record TEXT NOT NULL, source TEXT NOT NULL DEFAULT '');
INSERT INTO "attempts" VALUES(1,'14397e198c4316948d65ecd9721566d30b79cc1c','4993ecd7b1aa5916b65f16a8b2999949','{"author":"builtin","candidate":{"schedule":{},"summary":"the plain lowering"},"commit":"14397e198c4316948d65ecd9721566d30b79cc1c","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":1,"parent":"","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"epsilon":0.3,"lambda":3,"pool":[],"query":"pointwise mul","seed":6456448714628717108,"start_points":[]},"revoked":false,"reward":{"deviation":1.0,"mean":0.0,"normalised":1.0,"raw":1.0},"stage":"drafting","target":"ascend-emu","task":"square","updates":[],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":null,"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed, and 3 fresh ones","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":63.615556306,"is_disturbed":false,"kind":"modelled","low":63.615556306,"machine":"","microseconds":63.615556306,"profile":{"bottleneck":"scalar","bytes":32768.0,"diagnosis":"The scalar unit is busy 99% of the time. Replace loops of GetValue and SetValue with copies and vector calls on long tiles.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:32":60672.0,"kernel.asc:33":52480.0,"kernel.asc:35":2.0},"shares":{"copy_in":0.0,"copy_out":0.0,"cores":0.0208333333333,"memory":0.000152786474932,"scalar":0.988192953032,"vector":0.0},"timeline":[{"end_us":63.6155563056,"pipe":"scalar","place":"kernel.asc:35","start_us":0.751111112434}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[]}}','// Written by the built-in generator. Schedule: the plain lowering.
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

// One element at a time, on one core.
extern "C" __global__ __aicore__ void step1_result(GM_ADDR gm_in_x, GM_ADDR gm_out_result) {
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

extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void* stream) {
    step1_result<<<1, nullptr, stream>>>((uint8_t*)in[0], (uint8_t*)out[0]);
}
');
INSERT INTO "attempts" VALUES(2,'510fed5c7e2dde3ea4c41de46b0a0095973f624e','4993ecd7b1aa5916b65f16a8b2999949','{"author":"builtin","candidate":{"schedule":{"parallel":1,"vectorize":1},"summary":"Spread tiles over all vector cores"},"commit":"510fed5c7e2dde3ea4c41de46b0a0095973f624e","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":2,"parent":"14397e198c4316948d65ecd9721566d30b79cc1c","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"epsilon":0.05,"lambda":3,"pool":[{"admission":"chosen","chosen":true,"credited":true,"detail":"","effect":"set parallel=1 vectorize=1","item":"ascend/all-cores","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","q_after":0.19975038105751677,"q_before":0.0,"similarity":0.500979483127594,"title":"Spread tiles over all vector cores","use":"applied","visits":0},{"admission":"chosen","chosen":true,"credited":false,"detail":"","effect":"","item":"ascend/vector-calls","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.44905024766921997,"title":"Use vector calls on tiles","use":"unused","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it would change nothing in this kernel","effect":"","item":"fuse","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.4738791286945343,"title":"Fuse neighbouring operators","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorize`","effect":"","item":"ascend/medium-tiles","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2932942509651184,"title":"Use tiles of a third of the buffer","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorize`","effect":"","item":"ascend/large-tiles","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2666666805744171,"title":"Fill the unified buffer with large tiles","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `vectorize`","effect":"","item":"ascend/double-buffer","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.26490649580955505,"title":"Double-buffer the queues","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"the start point has no `// tune:` value left to try","effect":"","item":"tune-constants","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.24902914464473724,"title":"Offer constants for tuning","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `large`","effect":"","item":"ascend/bypass-l2","kind":"practice","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.22360680997371674,"title":"Let streamed tensors bypass L2","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `lookup`","effect":"","item":"ascend/atomic-scatter","kind":"practice","matched":["scalar (the bottleneck)"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.20177331566810608,"title":"Scatter whole rows with atomic copies","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `matmul`","effect":"","item":"ascend/cube","kind":"practice","matched":["scalar (the bottleneck)"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.18731717765331268,"title":"Multiply on the cube, through Matmul","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `reduction`","effect":"","item":"split-reductions","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.06454972922801971,"title":"Split long reductions across cores","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `reduction`","effect":"","item":"ascend/keep-rows","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.06337243318557739,"title":"Keep the row in the unified buffer","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `matmul`","effect":"","item":"ascend/shift-taps","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.06052275374531746,"title":"Shift a convolution''s matrix instead of copying it","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it needs `matmul`","effect":"","item":"sum-first","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.05530013144016266,"title":"Sum before multiplying","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it would change nothing in this kernel","effect":"","item":"recompute","kind":"practice","matched":[],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.0,"title":"Recompute instead of storing","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"trace/4993ecd7b1aa/1","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.7637627124786377,"title":"square #1: feasible","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/swiglu","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.5091751217842102,"title":"swiglu: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/softmax","kind":"trace","matched":["pointwise","mul","scalar"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.45469892024993896,"title":"softmax: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/add_rms_norm-bfloat16","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.43643584847450256,"title":"add_rms_norm in bfloat16: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/huber_loss","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.40824830532073975,"title":"huber_loss: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/mean_pool","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.40824830532073975,"title":"mean_pool: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/add_rms_norm","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.39254051446914673,"title":"add_rms_norm: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/softmax-float16","kind":"trace","matched":["pointwise","mul","scalar"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.3757346272468567,"title":"softmax in float16: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/rotary","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.34641021490097046,"title":"rotary: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/group_norm_silu","kind":"trace","matched":["pointwise","mul"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.3302891254425049,"title":"group_norm_silu: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/layer_norm","kind":"trace","matched":["pointwise","scalar"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.3094922602176666,"title":"layer_norm: a verified kernel","use":"not offered","visits":0},{"admission":"refused","chosen":false,"credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/bias_gelu","kind":"trace","matched":["pointwise"],"merit":"value","q_after":0.0,"q_before":0.0,"similarity":0.2780192494392395,"title":"bias_gelu: a verified kernel","use":"not offered","visits":0}],"query":"pointwise mul scalar","seed":14303003905671349321,"start_points":[{"admission":"chosen","chosen":true,"credited":true,"detail":"","effect":"","item":"start/4993ecd7b1aa/1","kind":null,"matched":[],"merit":"value","q_after":0.19975038105751677,"q_before":0.0,"similarity":null,"title":"#1, 63.6 us modelled","use":"not offered","visits":0}]},"revoked":false,"reward":{"deviation":1.0,"mean":0.0,"normalised":0.9987519052875838,"raw":0.9987519052875838},"stage":"refining","target":"ascend-emu","task":"square","updates":[{"is_visit":true,"item":"ascend/all-cores","rate":0.2,"reward":0.9987519052875838,"stage":"refining","target":"ascend-emu"},{"is_visit":true,"item":"start/4993ecd7b1aa/1","rate":0.2,"reward":0.9987519052875838,"stage":"refining","target":"ascend-emu"},{"is_visit":false,"item":"start/4993ecd7b1aa/2","rate":1.0,"reward":0.9987519052875838,"stage":"refining","target":"ascend-emu"}],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":{"speedup":40.018027075626314,"standing":"faster"},"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed, and 3 fresh ones","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.589672479,"is_disturbed":false,"kind":"modelled","low":1.589672479,"machine":"","microseconds":1.589672479,"profile":{"bottleneck":"cores","bytes":32768.0,"diagnosis":"Only 33% of the chip''s cores are at work. Launch a block for each of its 48 vector cores, and give them equal parts. Launching takes 78% of the time.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:101":32.0,"kernel.asc:102":32.0,"kernel.asc:107":64.0,"kernel.asc:111":64.0,"kernel.asc:112":592.0,"kernel.asc:113":64.0,"kernel.asc:116":64.0,"kernel.asc:47":128.0,"kernel.asc:48":128.0,"kernel.asc:70":3772.59574468,"kernel.asc:83":2472.24242424,"kernel.asc:96":32.0},"shares":{"copy_in":0.0810184502958,"copy_out":0.0526107676817,"cores":0.333333333333,"memory":0.00407614219356,"scalar":0.0181728558992,"vector":0.011532773936},"timeline":[{"end_us":1.38002404368,"pipe":"scalar","place":"kernel.asc:101","start_us":1.3511301934},{"end_us":1.48770210767,"pipe":"copy_in","place":"kernel.asc:70","start_us":1.35890930694},{"end_us":1.50603858958,"pipe":"vector","place":"kernel.asc:112","start_us":1.48770210767},{"end_us":1.58967247906,"pipe":"copy_out","place":"kernel.asc:83","start_us":1.50603858958}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[]}}','// Written by the built-in generator. Schedule: parallel=1 vectorize=1.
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

// On the vector cores, in tiles of 1 x 256.
extern "C" __global__ __aicore__ void step1_result(GM_ADDR gm_in_x, GM_ADDR gm_out_result) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GlobalTensor<float> in_x;
    in_x.SetGlobalBuffer((__gm__ float*)gm_in_x, 4096);
    GlobalTensor<float> out_result;
    out_result.SetGlobalBuffer((__gm__ float*)gm_out_result, 4096);
    constexpr int32_t kLines = 1, kPitch = 256, kBuffers = 1;
    constexpr int32_t kTile = 320, kLine = 256, kColumn = 64;  // elements that a tensor has room for
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inbound;
    pipe.InitBuffer(inbound, kBuffers, 4 * kTile);
    TQue<TPosition::VECOUT, 1> outbound;
    pipe.InitBuffer(outbound, kBuffers, 4 * kTile);
    for (int64_t part = GetBlockIdx(); part < 16; part += GetBlockNum()) {
        const int64_t i0 = part * kPitch;
        const int32_t lines = 1;
        const int32_t width = least(kPitch, 4096 - i0);
        const Span span{lines, width, kPitch};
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

extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void* stream) {
    step1_result<<<16, nullptr, stream>>>((uint8_t*)in[0], (uint8_t*)out[0]);
}
');
CREATE TABLE baselines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE items (
    sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, targets TEXT NOT NULL,
    tags TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL, origin TEXT NOT NULL, task TEXT NOT NULL,
    author TEXT NOT NULL, rest TEXT NOT NULL, code TEXT);
INSERT INTO "items" VALUES(1,'trace/4993ecd7b1aa/1','trace','ascend-emu','pointwisemul','square #1: feasible','the plain lowering.
It takes x float32 [4096], and gives result float32 [4096].','14397e198c4316948d65ecd9721566d30b79cc1c','square','builtin','',NULL);
INSERT INTO "items" VALUES(2,'trace/4993ecd7b1aa/2','trace','ascend-emu','pointwisemul','square #2: 40.02x the best so far','Spread tiles over all vector cores.
It takes x float32 [4096], and gives result float32 [4096].','510fed5c7e2dde3ea4c41de46b0a0095973f624e','square','builtin','{"recipe":{"needs":[],"sets":{"parallel":1,"vectorize":1}}}',NULL);
INSERT INTO "items" VALUES(3,'note/5c8cf35dfc','practice','ascend-emucpuascendcuda','','Mind the tail.','Mind the tail.','user','','user','','');
CREATE TABLE journal (sequence INTEGER PRIMARY KEY, git_blob TEXT NOT NULL);
INSERT INTO "journal" VALUES(1,'4d6b2d1e36370c7fe56b38cfb52ac8bfb6923b5d');
INSERT INTO "journal" VALUES(2,'ed895913909b16e860f3214c07d391ce4e5c123d');
INSERT INTO "journal" VALUES(3,'e92eb36e958319b809b5615ddaef6994fdd2d93d');
CREATE TABLE merges (sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE outlines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "outlines" VALUES(1,'{"author":"builtin","candidate":{"summary":"the plain lowering"},"commit":"14397e198c4316948d65ecd9721566d30b79cc1c","is_outline":true,"number":1,"problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"mean":0.0,"normalised":1.0,"raw":1.0},"target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":63.615556306,"is_disturbed":false,"kind":"modelled","low":63.615556306,"machine":"","microseconds":63.615556306,"profile":{"bottleneck":"scalar","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
INSERT INTO "outlines" VALUES(2,'{"author":"builtin","candidate":{"summary":"Spread tiles over all vector cores"},"commit":"510fed5c7e2dde3ea4c41de46b0a0095973f624e","is_outline":true,"number":2,"parent":"14397e198c4316948d65ecd9721566d30b79cc1c","problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"mean":0.0,"normalised":0.9987519052875838,"raw":0.9987519052875838},"stage":"refining","target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"comparison":{"speedup":40.018027075626314,"standing":"faster"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.589672479,"is_disturbed":false,"kind":"modelled","low":1.589672479,"machine":"","microseconds":1.589672479,"profile":{"bottleneck":"cores","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
CREATE TABLE problems (id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
INSERT INTO "problems" VALUES('4993ecd7b1aa5916b65f16a8b2999949','{"chip":"","degenerate":false,"dtype":null,"eval":false,"export_failure":"","flops":4096.0,"graph":{"inputs":["tensors_0"],"nodes":[{"op":"mul","operands":{"other":{"numbers":[],"tensors":["tensors_0"],"word":""},"self":{"numbers":[],"tensors":["tensors_0"],"word":""}},"results":[{"dtype":"float32","formulas":[],"name":"mul","role":"result","shape":[4096]}]}],"outputs":["mul"]},"hardware":null,"id":"4993ecd7b1aa5916b65f16a8b2999949","inputs":[{"dtype":"float32","formulas":[],"name":"x","role":"argument","shape":[4096]}],"listed_flops":[],"outputs":[{"dtype":"float32","formulas":[],"name":"result","role":"result","shape":[4096]}],"overrides":{},"paper_shortcuts":[],"result_form":"results[0]","runnable":{"files":[],"hidden":[],"modules":{},"name":"","needs":null,"text":"import torch\n\nclass Model(torch.nn.Module):\n\n    def forward(self, x):\n        return x * x\n\ndef get_inputs():\n    return [torch.rand(4096)]","variables":{}},"scalars":[],"sizes":{},"target":"ascend-emu","task":{"files":[],"hidden":[],"modules":{},"name":"square","needs":{"libraries":{},"missing_files":[],"missing_variables":[]},"text":"import torch\n\n\nclass Model(torch.nn.Module):\n    def forward(self, x):\n        return x * x\n\n\ndef get_inputs():\n    return [torch.rand(4096)]\n","variables":{}},"varying":[],"warnings":[],"written_sizes":{}}');
CREATE TABLE refining_rewards (sequence INTEGER PRIMARY KEY, target TEXT NOT NULL, raw REAL NOT NULL);
INSERT INTO "refining_rewards" VALUES(2,'ascend-emu',9.98751905287583841008e-01);
CREATE TABLE revocations (git_commit TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE steering (item TEXT PRIMARY KEY, state TEXT NOT NULL);
INSERT INTO "steering" VALUES('note/5c8cf35dfc','pinned');
CREATE TABLE value_updates (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL, item TEXT NOT NULL, stage TEXT NOT NULL,
    target TEXT NOT NULL, reward REAL NOT NULL, rate REAL NOT NULL, is_visit INTEGER NOT NULL);
INSERT INTO "value_updates" VALUES(1,'510fed5c7e2dde3ea4c41de46b0a0095973f624e','ascend/all-cores','refining','ascend-emu',9.98751905287583841008e-01,0.2,1);
INSERT INTO "value_updates" VALUES(2,'510fed5c7e2dde3ea4c41de46b0a0095973f624e','start/4993ecd7b1aa/1','refining','ascend-emu',9.98751905287583841008e-01,0.2,1);
INSERT INTO "value_updates" VALUES(3,'510fed5c7e2dde3ea4c41de46b0a0095973f624e','start/4993ecd7b1aa/2','refining','ascend-emu',9.98751905287583841008e-01,1.0,0);
CREATE TABLE withdrawn_rewards (git_commit TEXT PRIMARY KEY);
CREATE INDEX attempts_by_problem ON attempts (problem);
CREATE INDEX value_updates_by_item ON value_updates (item);
COMMIT;

BEGIN TRANSACTION;
CREATE TABLE attempts (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL UNIQUE, problem TEXT NOT NULL, record TEXT NOT NULL, source TEXT NOT NULL DEFAULT '');
INSERT INTO "attempts" VALUES(1,'7f7660fb30b81b616ad9f1f5986333390fb4f80d','4993ecd7b1aa5916b65f16a8b2999949','{"author":"builtin","candidate":{"parts":[{"author":"","key":"23aa6d32b2a9ff55","name":"mul","operators":["mul"],"steps":[]}],"schedule":{"bodies":[],"text":""},"summary":"the plain lowering"},"changes":[{"items":[],"known_us":0.0,"parts":[],"reached_us":0.0,"reward":1.0,"start_us":0.0}],"commit":"7f7660fb30b81b616ad9f1f5986333390fb4f80d","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":1,"parent":"","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"base":null,"borrowed":[],"epsilon":0.0,"lambda":0,"pool":[],"query":"","seed":6456448714628717108,"start_points":[]},"revoked":false,"reward":{"deviation":1.0,"is_by_change":true,"least_rise":null,"mean":0.0,"normalised":1.0,"raw":1.0},"stage":"drafting","target":"ascend-emu","task":"square","updates":[],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":null,"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed, and 3 fresh ones","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":63.615556306,"is_disturbed":false,"kind":"modelled","low":63.615556306,"machine":"","microseconds":63.615556306,"preparation":null,"profile":{"bottleneck":"scalar","bytes":32768.0,"diagnosis":"The scalar unit is busy 99% of the time. Replace loops of GetValue and SetValue with copies and vector calls on long tiles.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:18":60672.0,"kernel.asc:19":52480.0,"kernel.asc:21":2.0},"parts":[{"microseconds":63.615556306,"name":"mul"}],"shares":{"copy_in":0.0,"copy_out":0.0,"cores":0.0208333333333,"memory":0.000152786474932,"scalar":0.988192953032,"vector":0.0},"timeline":[{"end_us":63.6155563056,"pipe":"scalar","place":"kernel.asc:21","start_us":0.751111112434}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[],"wrong_part":""}}','// Written by the built-in generator. Schedule: none.
// It is for the sizes in its task.
// Checksums: sizes 3406177d, schedule ba768b33, code 7c0fc2d3.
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
static inline uint32_t blocks_for(int64_t cores, int64_t tiles) {
    return uint32_t(tiles < cores ? tiles : cores);
}

#endif  // READING_HELPERS
');
INSERT INTO "attempts" VALUES(2,'9c4e0d5acd44b946c56025a3858726ec4cc549d7','4993ecd7b1aa5916b65f16a8b2999949','{"author":"builtin","candidate":{"parts":[{"author":"","key":"23aa6d32b2a9ff55","name":"mul","operators":["mul"],"steps":["vectorise mul","tile mul i0","split mul i0 4096"]}],"schedule":{"bodies":[],"text":"vectorise *\n"},"summary":"Use vector calls on tiles"},"changes":[{"items":["ascend/vector-calls"],"known_us":63.615556306,"parts":["mul"],"reached_us":1.367161187,"reward":3.840121572704951,"start_us":63.615556306}],"commit":"9c4e0d5acd44b946c56025a3858726ec4cc549d7","dialogue":null,"imported_from":"","interventions":[],"is_outline":false,"number":2,"parent":"7f7660fb30b81b616ad9f1f5986333390fb4f80d","problem":"4993ecd7b1aa5916b65f16a8b2999949","redoes":0,"repeats":0,"retimes":0,"retrieval":{"base":null,"borrowed":[],"epsilon":0.0,"lambda":3,"pool":[{"admission":"chosen","changes":[{"effects":{"rough time":-2.069,"tiles":-8.318,"vectorise *":1.0,"work on one core":-1.637},"new_parts":["mul"],"old_parts":["mul"],"operators":[0],"situation":{"bottleneck":"","hardware":"Ascend 910B2 (emulated)","kind":"map","size":"tiny","traits":[],"work":"f6672c7293f3"}}],"chosen":true,"context":"`mul`, a tiny map","credited":true,"detail":"","effect":"added `vectorise *`","item":"ascend/vector-calls","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"promise","promise":1.1661613998490807,"q_after":2.054103090795071,"q_before":1.1657388012770147,"similarity":0.44905024766921997,"steps":"","title":"Use vector calls on tiles","uncertainty":0.4293084394077415,"use":"applied","visits":0},{"admission":"passed over","changes":[],"chosen":false,"context":"`mul`, a tiny map","credited":false,"detail":"","effect":"","item":"ascend/usual-steps","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"promise","promise":0.8337113544498742,"q_after":0.831219756211562,"q_before":0.831219756211562,"similarity":0.3614784777164459,"steps":"","title":"What nearly every fast kernel does","uncertainty":0.3958403670100965,"use":"not offered","visits":0},{"admission":"passed over","changes":[],"chosen":false,"context":"`mul`, a tiny map","credited":false,"detail":"","effect":"","item":"ascend/all-cores","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"promise","promise":0.7983447392557368,"q_after":0.7964772244543307,"q_before":0.7964772244543307,"similarity":0.500979483127594,"steps":"","title":"Spread tiles over all vector cores","uncertainty":0.3658937064369769,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it would change nothing in this kernel: for `mul`, a stage that cannot move lies between them","effect":"","item":"fuse","kind":"practice","matched":["scalar (the bottleneck)","pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.4738791286945343,"steps":"","title":"Fuse neighbouring operators","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/medium-tiles","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.2932942509651184,"steps":"","title":"Use tiles of a third of the buffer","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/large-tiles","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.2666666805744171,"steps":"","title":"Fill the unified buffer with large tiles","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/double-buffer","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.26490649580955505,"steps":"","title":"Double-buffer the queues","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/next-layout","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.2631807029247284,"steps":"","title":"Try the next best layout of tiles","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"the start point has no `// tune:` value left to try","effect":"","item":"tune-constants","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.24902914464473724,"steps":"","title":"Offer constants for tuning","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"next-size","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.23328475654125214,"steps":"","title":"Try the next best size of tiles","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `large`","effect":"","item":"ascend/bypass-l2","kind":"practice","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.22360680997371674,"steps":"","title":"Let streamed tensors bypass L2","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `lookup`","effect":"","item":"ascend/atomic-scatter","kind":"practice","matched":["scalar (the bottleneck)"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.20177331566810608,"steps":"","title":"Scatter whole rows with atomic copies","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `matmul`","effect":"","item":"ascend/cube","kind":"practice","matched":["scalar (the bottleneck)"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.18731717765331268,"steps":"","title":"Multiply on the cube, through Matmul","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"no step is left to try the kernel without","effect":"","item":"take-out","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.10540926456451416,"steps":"","title":"Take a step out","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"ascend/third-layout","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.08804509788751602,"steps":"","title":"Try the third best layout of tiles","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `vectorise`","effect":"","item":"third-size","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.08606630563735962,"steps":"","title":"Try the third best size of tiles","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `reduction`","effect":"","item":"split-reductions","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.06454972922801971,"steps":"","title":"Split long reductions across cores","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `reduction`","effect":"","item":"ascend/keep-rows","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.06337243318557739,"steps":"","title":"Keep the row in the unified buffer","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `weights`","effect":"","item":"prepare-weights","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.0629940778017044,"steps":"","title":"Prepare the weights once","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `matmul`","effect":"","item":"ascend/shift-taps","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.06052275374531746,"steps":"","title":"Shift a convolution''s matrix instead of copying it","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `reduction`","effect":"","item":"one-pass","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.057448506355285645,"steps":"","title":"Stream dependent reductions through one pass","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `matmul`","effect":"","item":"sum-first","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.05530013144016266,"steps":"","title":"Sum before multiplying","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it needs `fuse`","effect":"","item":"recompute","kind":"practice","matched":[],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.0,"steps":"","title":"Recompute instead of storing","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"trace/4993ecd7b1aa/1","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.7637627124786377,"steps":"","title":"square #1: feasible","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/swiglu","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.5091751217842102,"steps":"","title":"swiglu: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/softmax","kind":"trace","matched":["pointwise","mul","scalar"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.45469892024993896,"steps":"","title":"softmax: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/add_rms_norm-bfloat16","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.43643584847450256,"steps":"","title":"add_rms_norm in bfloat16: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/huber_loss","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.40824830532073975,"steps":"","title":"huber_loss: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/mean_pool","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.40824830532073975,"steps":"","title":"mean_pool: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/add_rms_norm","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.39254051446914673,"steps":"","title":"add_rms_norm: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/softmax-float16","kind":"trace","matched":["pointwise","mul","scalar"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.3757346272468567,"steps":"","title":"softmax in float16: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/rotary","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.34641021490097046,"steps":"","title":"rotary: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/group_norm_silu","kind":"trace","matched":["pointwise","mul"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.3302891254425049,"steps":"","title":"group_norm_silu: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/layer_norm","kind":"trace","matched":["pointwise","scalar"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.3094922602176666,"steps":"","title":"layer_norm: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0},{"admission":"refused","changes":[],"chosen":false,"context":"a tiny map","credited":false,"detail":"it has no winning schedule to carry over","effect":"","item":"ascend/trace/bias_gelu","kind":"trace","matched":["pointwise"],"merit":"value","promise":null,"q_after":0.0,"q_before":0.0,"similarity":0.2780192494392395,"steps":"","title":"bias_gelu: a verified kernel","uncertainty":0.15231546211727817,"use":"not offered","visits":0}],"query":"pointwise mul scalar","seed":14303003905671349321,"start_points":[{"admission":"chosen","changes":[],"chosen":true,"context":"","credited":false,"detail":"","effect":"","item":"start/4993ecd7b1aa/1","kind":null,"matched":[],"merit":"latency","promise":null,"q_after":0.0,"q_before":0.0,"similarity":null,"steps":"","title":"#1, 63.6 us modelled","uncertainty":null,"use":"not offered","visits":0}]},"revoked":false,"reward":{"deviation":1.0,"is_by_change":true,"least_rise":0.8883642895180563,"mean":0.0,"normalised":3.840121572704951,"raw":3.840121572704951},"stage":"refining","target":"ascend-emu","task":"square","updates":[{"evidence":{"effects":{"rough time":-2.069,"tiles":-8.318,"vectorise *":1.0,"work on one core":-1.637},"is_win":true,"noise":0.005,"situation":{"bottleneck":"scalar","hardware":"Ascend 910B2 (emulated)","kind":"map","size":"tiny","traits":[],"work":"f6672c7293f3"}},"is_visit":true,"item":"ascend/vector-calls","rate":1.0,"reward":3.840121572704951,"stage":"refining","target":"ascend-emu"}],"usage":{"cost":null,"input_tokens":null,"output_tokens":null},"verdict":{"anti_hack":{"message":"","status":"passed"},"at_written_sizes":{"message":"","status":"skipped"},"audit":{"message":"","model":"","status":"not run"},"comparison":{"speedup":46.531131011401364,"standing":"faster"},"compile":{"message":"","status":"passed"},"correctness":{"message":"9 of 9 trials passed, and 3 fresh ones","status":"passed"},"failed_part":"","findings":[],"host":"","is_shrunken":false,"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.367161187,"is_disturbed":false,"kind":"modelled","low":1.367161187,"machine":"","microseconds":1.367161187,"preparation":null,"profile":{"bottleneck":"cores","bytes":32768.0,"diagnosis":"Only 2% of the chip''s cores are at work. Launch a block for each of its 48 vector cores, and give them equal parts. Launching takes 47% of the time.","figures":{},"flops":4096.0,"line_cycles":{"kernel.asc:131":8.0,"kernel.asc:132":8.0,"kernel.asc:154":562.595744681,"kernel.asc:167":387.242424242,"kernel.asc:28":2.0,"kernel.asc:39":2.0,"kernel.asc:40":2.0,"kernel.asc:45":4.0,"kernel.asc:49":4.0,"kernel.asc:50":157.0,"kernel.asc:51":4.0,"kernel.asc:54":4.0},"parts":[{"microseconds":1.367161187,"name":"mul"}],"shares":{"copy_in":0.226998318841,"copy_out":0.155739435612,"cores":0.0208333333333,"memory":0.00473955165427,"scalar":0.0211305654096,"vector":0.0621726251474},"timeline":[{"end_us":0.780005558742,"pipe":"scalar","place":"kernel.asc:39","start_us":0.751115522811},{"end_us":1.06923690046,"pipe":"copy_in","place":"kernel.asc:154","start_us":0.758893609408},{"end_us":1.15424027541,"pipe":"vector","place":"kernel.asc:50","start_us":1.06923690046},{"end_us":1.36716118707,"pipe":"copy_out","place":"kernel.asc:167","start_us":1.15424027541}]},"samples":1,"whole_call_us":null},"mismatch":null,"modelled":null,"sandbox":"bubblewrap","settings":{"check":"strict","tolerance":0.01},"warnings":[],"wrong_part":""}}','// Written by the built-in generator. Schedule:
//   vectorise *
// It is for the sizes in its task.
// Checksums: sizes 3406177d, schedule 9b9af908, code a8afa7c1.
#ifndef READING_HELPERS
#define READING_HELPERS
#include __FILE_NAME__  // for the helpers, at its end

//// PART mul: mul

namespace mul_nest_sizes {
    constexpr int32_t kWidth = 4096;
    constexpr int32_t kLines = 1, kBuffers = 1;
    // How many elements a tensor has room for. Tiles an odd number of repeats apart use different banks.
    constexpr int32_t kTile = ((kLines * kWidth + 63) / 64 | 1) * 64;
    constexpr int32_t kLine = (kWidth + 63) / 64 * 64, kColumn = (kLines + 63) / 64 * 64;
    constexpr bool kHasGaps = kLines > 1 && (4096 % kWidth != 0);
    static_assert(kWidth % 8 == 0 && kTile <= 255 * 64);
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
static inline uint32_t blocks_for(int64_t cores, int64_t tiles) {
    return uint32_t(tiles < cores ? tiles : cores);
}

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
It takes x float32 [4096], and gives result float32 [4096].','7f7660fb30b81b616ad9f1f5986333390fb4f80d','square','builtin','',NULL);
INSERT INTO "items" VALUES(2,'trace/4993ecd7b1aa/2','trace','ascend-emu','pointwisemul','square #2: 46.53x the best so far','Use vector calls on tiles.
It takes x float32 [4096], and gives result float32 [4096].','9c4e0d5acd44b946c56025a3858726ec4cc549d7','square','builtin','{"reached":{"is_modelled":true,"microseconds":1.367161187,"schedule":{"bodies":[],"text":"vectorise *\n"},"work":{"bytes":32768,"device":"Ascend 910B2 (emulated)","exact":"17479b035c6a0f06c934dbc0d9911fee","form":"593042fb811f74de74bc0b76ea94dd33","sizes":"the sizes in its task"}},"recipe":{"body":null,"needs":[],"steps":"vectorise *\n","takes_step_out":false,"tunes_constants":false}}',NULL);
CREATE TABLE journal (sequence INTEGER PRIMARY KEY, git_blob TEXT NOT NULL);
INSERT INTO "journal" VALUES(1,'4d6b2d1e36370c7fe56b38cfb52ac8bfb6923b5d');
CREATE TABLE merges (sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE outlines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "outlines" VALUES(1,'{"author":"builtin","candidate":{"summary":"the plain lowering"},"commit":"7f7660fb30b81b616ad9f1f5986333390fb4f80d","is_outline":true,"number":1,"problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"is_by_change":true,"least_rise":null,"mean":0.0,"normalised":1.0,"raw":1.0},"target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":63.615556306,"is_disturbed":false,"kind":"modelled","low":63.615556306,"machine":"","microseconds":63.615556306,"preparation":null,"profile":{"bottleneck":"scalar","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"parts":[],"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
INSERT INTO "outlines" VALUES(2,'{"author":"builtin","candidate":{"summary":"Use vector calls on tiles"},"commit":"9c4e0d5acd44b946c56025a3858726ec4cc549d7","is_outline":true,"number":2,"parent":"7f7660fb30b81b616ad9f1f5986333390fb4f80d","problem":"4993ecd7b1aa5916b65f16a8b2999949","reward":{"deviation":1.0,"is_by_change":true,"least_rise":0.8883642895180563,"mean":0.0,"normalised":3.840121572704951,"raw":3.840121572704951},"stage":"refining","target":"ascend-emu","task":"square","verdict":{"anti_hack":{"status":"passed"},"comparison":{"speedup":46.531131011401364,"standing":"faster"},"compile":{"status":"passed"},"correctness":{"status":"passed"},"latency":{"by_size":[],"device":"Ascend 910B2 (emulated)","high":1.367161187,"is_disturbed":false,"kind":"modelled","low":1.367161187,"machine":"","microseconds":1.367161187,"preparation":null,"profile":{"bottleneck":"cores","bytes":0.0,"diagnosis":"","figures":{},"flops":0.0,"line_cycles":{},"parts":[],"shares":{},"timeline":[]},"samples":1,"whole_call_us":null}}}');
CREATE TABLE problems (id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
INSERT INTO "problems" VALUES('4993ecd7b1aa5916b65f16a8b2999949','{"chip":"","degenerate":false,"dtype":null,"eval":false,"export_failure":"","flops":4096.0,"graph":{"inputs":["tensors_0"],"nodes":[{"op":"mul","operands":{"other":{"numbers":[],"tensors":["tensors_0"],"word":""},"self":{"numbers":[],"tensors":["tensors_0"],"word":""}},"results":[{"dtype":"float32","formulas":[],"name":"mul","role":"result","shape":[4096]}]}],"outputs":["mul"]},"hardware":null,"id":"4993ecd7b1aa5916b65f16a8b2999949","inputs":[{"dtype":"float32","formulas":[],"name":"x","role":"argument","shape":[4096]}],"listed_flops":[],"outputs":[{"dtype":"float32","formulas":[],"name":"result","role":"result","shape":[4096]}],"overrides":{},"paper_shortcuts":[],"result_form":"results[0]","runnable":{"files":[],"hidden":[],"modules":{},"name":"","needs":null,"text":"import torch\n\nclass Model(torch.nn.Module):\n\n    def forward(self, x):\n        return x * x\n\ndef get_inputs():\n    return [torch.rand(4096)]","variables":{}},"scalars":[],"sizes":{},"target":"ascend-emu","task":{"files":[],"hidden":[],"modules":{},"name":"square","needs":{"libraries":{},"missing_files":[],"missing_variables":[]},"text":"import torch\n\n\nclass Model(torch.nn.Module):\n    def forward(self, x):\n        return x * x\n\n\ndef get_inputs():\n    return [torch.rand(4096)]\n","variables":{}},"varying":[],"warnings":[],"written_sizes":{}}');
CREATE TABLE refining_rewards (sequence INTEGER PRIMARY KEY, target TEXT NOT NULL, raw REAL NOT NULL);
CREATE TABLE revocations (git_commit TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE steering (
    sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, state TEXT NOT NULL, task TEXT NOT NULL DEFAULT '',
    target TEXT NOT NULL DEFAULT '');
CREATE TABLE value_updates (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL, item TEXT NOT NULL, stage TEXT NOT NULL,
    target TEXT NOT NULL, reward REAL NOT NULL, rate REAL NOT NULL, is_visit INTEGER NOT NULL, evidence TEXT NOT NULL DEFAULT '');
INSERT INTO "value_updates" VALUES(1,'9c4e0d5acd44b946c56025a3858726ec4cc549d7','ascend/vector-calls','refining','ascend-emu',3.8401215727049509141e+00,1.0,1,'{"effects":{"rough time":-2.069,"tiles":-8.318,"vectorise *":1.0,"work on one core":-1.637},"is_win":true,"noise":0.005,"situation":{"bottleneck":"scalar","hardware":"Ascend 910B2 (emulated)","kind":"map","size":"tiny","traits":[],"work":"f6672c7293f3"}}');
CREATE TABLE withdrawn_rewards (git_commit TEXT PRIMARY KEY);
CREATE INDEX attempts_by_problem ON attempts (problem);
CREATE INDEX value_updates_by_item ON value_updates (item);
COMMIT;
PRAGMA user_version = 6;

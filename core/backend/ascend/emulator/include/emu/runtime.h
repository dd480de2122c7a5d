#pragma once

#include "emu/types.h"

/// The entry points of the emulator's library. Candidates reach them only through the Ascend C calls.
namespace evokernel_emu {

// For host code.
void enqueue_launch(uint32_t blocks, void (*kernel)(const void*), const void* arguments, std::size_t bytes);

/// The nth kernel of a library's vector half is the nth of its cube half. `type` is for one that declares
/// none.
bool register_half(void (*kernel)(const void*), bool is_cube, KernelType type);

// The running block.
int64_t block_index();
int64_t block_count();
void declare_type(KernelType type);
/// How many cores of the running one's kind each block has.
int64_t cores_per_block();
uint8_t*& system_workspace();
/// What a kernel's entry code does with a workspace: it readies the first 16 MiB for Matmul, and gives the
/// rest.
uint8_t* split_workspace(uint8_t* whole);
bool is_workspace_split();
int64_t elapsed_cycles();
void print(const char* format, ...);
[[noreturn]] void trap(const char* assertion);
/// For a call that builds, since kernels hold it in branches for other chips, but is not emulated.
[[noreturn]] void lack(const char* what);

// Signals between cores.
/// SyncAll, among the first `count` cores of the running one's kind, or all if it is 0.
void wait_for_cores(int count, bool of_both_kinds);
void set_cross_core_flag(int mode, Pipe pipe, int flag);
void wait_cross_core_flag(int flag);
/// A signal that any one core can take.
void post_signal(int64_t box, int event);
void take_signal(const char* call, int64_t box, int event);

// The scalar unit's view of memory.
const void* load_global(const void* address, uint32_t bytes);
void* store_global(void* address, uint32_t bytes);
/// For a reference, which may be read or written.
void* refer_to_global(void* address, uint32_t bytes);
const void* load_local(const Local& tensor, uint64_t offset, uint32_t bytes);
void* store_local(const Local& tensor, uint64_t offset, uint32_t bytes);
/// The kernel takes a raw pointer, whose accesses the compiler does not order.
char* expose(const Local& tensor);
/// One line, or all if `address` is null.
void flush_data_cache(const void* address);

// Buffers and queues.
void open_pipe(void* pipe);
void* current_pipe();
void reset_pipe();
Local allocate(Space space, uint32_t bytes);
/// Takes the first `bytes` of `pool`, which keeps the rest.
Local allocate_from(Local& pool, uint32_t bytes);
Local place_at(Space space, uint32_t address, uint32_t bytes);
/// What InitBuffer has left. Calls with no sharedTmpBuffer work there.
Local spare_buffer(Space space = Space::Unified);
/// The rest of the unified buffer, from a raw pointer on.
Local place_of(const void* pointer);

/// The pipe that fills a queue's tensors, and the one that uses them.
struct Route {
    Pipe producer;
    Pipe consumer;
};
/// `queue` is its earlier number, or negative. The buffers come from `pool`, if there is one.
int make_queue(int queue, Route route, Space space, int depth, int buffers, uint32_t bytes, Local* pool);
Local take_free(int queue, Route route);
void enqueue(int queue, Route route, const Local& tensor);
Local dequeue(int queue, Route route);
void give_back(int queue, Route route, const Local& tensor);
int queued_tensors(int queue);
int free_buffers(int queue);

// Events.
void set_flag(Route route, int event);
void wait_flag(Route route, int event);
int8_t unused_event(Route route, bool claims);
void release_event(Route route, int event);
void wait_for_all_pipes();
void order_pipe(Pipe pipe);

/// `rows` runs of `row_bytes`, which start `*_pitch` bytes apart.
struct Transfer {
    const char* call;
    uint32_t rows;
    uint64_t row_bytes;  ///< DataCopy rounds this down to whole blocks
    uint64_t from_pitch;
    uint64_t to_pitch;
    bool is_exact = false;       ///< DataCopyPad
    bool counts_blocks = false;  ///< which are longer in the cube's small tables
};

/// What DataCopyPad puts round each row that it copies in.
struct Padding {
    uint32_t left_bytes = 0;
    uint32_t right_bytes = 0;
    uint32_t element_bytes = 1;
    bool has_value = false;
    uint64_t value = 0;
};

void copy_in(const Local& to, const void* from, bool bypasses_l2, const Transfer& transfer,
             const Padding& padding);
void copy_out(void* to, bool bypasses_l2, const Local& from, const Transfer& transfer);
/// Only the way to the bias table `widens`, from half to float.
void copy_within(const Local& to, const Local& from, const Transfer& transfer, bool widens = false);

/// Matrices that lie by rows in global memory, and by narrow columns in a core. Pitches are in bytes.
struct NzTransfer {
    uint32_t matrices;
    uint32_t rows;
    uint64_t row_bytes;
    uint64_t global_matrix_pitch;
    uint64_t global_row_pitch;
    uint64_t local_matrix_pitch;
    uint64_t local_row_pitch;
    uint64_t local_column_pitch;
};
void copy_in_as_nz(const Local& to, const void* from, bool bypasses_l2, const NzTransfer& transfer);
void copy_out_as_nd(void* to, bool bypasses_l2, const Local& from, const NzTransfer& transfer);
void fill_global(void* to, uint64_t count, uint32_t element_bytes, uint64_t value) EMU_VECTOR_WORK;
void set_pad_value(uint64_t value);

enum class Atomic : uint8_t { None, Add, Max, Min };
void set_atomic(Atomic how);
void set_atomic_type(Type type);

}  // namespace evokernel_emu

#include <algorithm>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/debugger.h"

namespace evokernel_emu {
namespace {

using State = Queue::State;

Queue& queue_at(const char* call, int id) {
    note_call(call);
    auto& queues = core().queues;
    if (id < 0 || id >= std::ssize(queues) || queues[static_cast<std::size_t>(id)].buffers.empty())
        fault("queue", text_of(call, " is called on a TQue that has no buffers"),
              "Call InitBuffer on it first");
    core().timeline.work_on_scalar(call_site(), costs::kIssue);
    return queues[static_cast<std::size_t>(id)];
}

Queue::Buffer* buffer_in(Queue& queue, const Local& tensor) {
    const auto found = std::ranges::find_if(queue.buffers, [&](const Queue::Buffer& buffer) {
        return tensor.space == buffer.place.space && tensor.data >= buffer.place.data &&
               tensor.data < buffer.place.data + std::max(buffer.place.bytes, 1U);
    });
    return found == queue.buffers.end() ? nullptr : &*found;
}

/// A tensor carries its buffer with it, so a device accepts one from another queue, or from a TBuf.
Queue::Buffer* buffer_of(const char* call, Queue& queue, const Local& tensor) {
    if (auto* buffer = buffer_in(queue, tensor)) return buffer;
    if (tensor.data == nullptr)
        fault("no-memory", text_of(call, " was given a tensor that has no memory"),
              "Take it from AllocTensor");
    warn("queue", text_of(call, " was given a tensor that did not come from this queue"),
         "Hand each tensor back to the queue whose AllocTensor gave it");
    for (auto& other : core().queues) {
        if (auto* buffer = buffer_in(other, tensor)) return buffer;
    }
    return nullptr;
}

/// Each buffer that passes between two pipes needs one of their events.
void check_events(Route route) {
    if (route.producer == route.consumer) return;
    std::size_t buffers = 0;
    for (const auto& queue : core().queues) {
        if (queue.route.producer == route.producer && queue.route.consumer == route.consumer)
            buffers += queue.buffers.size();
    }
    if (buffers <= Events::kCount) return;
    warn("queue-events",
         text_of("the queues of one position have ", buffers,
                 " buffers, and share 8 events. A device can hang"),
         "Merge queues, or keep temporaries in a TBuf");
}

}  // namespace

int make_queue(int id, Route route, Space space, int depth, int buffers, uint32_t bytes, Local* pool) {
    auto& queues = core().queues;
    if (id < 0 || id >= std::ssize(queues)) {
        id = static_cast<int>(queues.size());
        queues.emplace_back();
    }
    // A queue of depth 0 keeps its tensors with the kernel, and so has no limit of its own.
    Queue queue{.route = route, .depth = static_cast<std::size_t>(depth == 0 ? buffers : depth)};
    if (is_debugging) queue.site = call_site();
    for (int i = 0; i < buffers; ++i)
        queue.buffers.push_back({pool != nullptr ? allocate_from(*pool, bytes) : allocate(space, bytes)});
    queues[static_cast<std::size_t>(id)] = std::move(queue);
    check_events(route);
    return id;
}

Local take_free(int id, Route route) {
    auto& queue = queue_at("AllocTensor", id);
    for (std::size_t tried = 0; tried < queue.buffers.size(); ++tried) {
        auto& buffer = queue.buffers[queue.next++ % queue.buffers.size()];
        if (buffer.state != State::Free) continue;
        buffer.state = State::Taken;
        core().timeline.wait(route.producer, buffer.released, queue.buffers.size() == 1);
        return buffer.place;
    }
    fault("deadlock",
          text_of("AllocTensor would hang: all ", queue.buffers.size(), " buffers of the queue are in use"),
          "Call FreeTensor first, or give InitBuffer more buffers");
}

void enqueue(int id, Route route, const Local& tensor) {
    auto& queue = queue_at("EnQue", id);
    if (queue.entries.size() >= queue.depth) {
        fault("queue", text_of("EnQue is called on a full queue of depth ", queue.depth),
              "Call DeQue first, or deepen the queue");
    }
    auto* buffer = buffer_of("EnQue", queue, tensor);
    if (buffer != nullptr && buffer->state == State::Free)
        warn("queue", "EnQue was given a tensor that is already freed", "Call FreeTensor after its last use");
    if (buffer != nullptr) buffer->state = State::Queued;
    queue.entries.push_back(
        {buffer != nullptr ? buffer->place : tensor, core().timeline.stamp(route.producer)});
}

Local dequeue(int id, Route route) {
    auto& queue = queue_at("DeQue", id);
    if (queue.entries.empty()) fault("deadlock", "DeQue would hang: the queue is empty", "Call EnQue first");
    const auto entry = queue.entries.front();
    queue.entries.erase(queue.entries.begin());
    if (auto* buffer = buffer_in(queue, entry.tensor)) buffer->state = State::Taken;
    core().timeline.wait(route.consumer, entry.filled);
    return entry.tensor;
}

void give_back(int id, Route route, const Local& tensor) {
    auto* buffer = buffer_of("FreeTensor", queue_at("FreeTensor", id), tensor);
    if (buffer == nullptr) return;
    if (buffer->state == State::Free) {
        // Between two pipes it sets a flag, and setting one twice hangs the core.
        const Finding finding{"queue", "FreeTensor was given a tensor that is already freed",
                              "Free each tensor once"};
        if (route.producer != route.consumer) fault(finding);
        warn(finding);
    }
    if (buffer->state == State::Queued)
        warn("queue", "FreeTensor was given a tensor that is still in the queue", "Call DeQue first");
    buffer->state = State::Free;
    buffer->released = core().timeline.stamp(route.consumer);
}

int queued_tensors(int id) { return static_cast<int>(queue_at("GetTensorCountInQue", id).entries.size()); }

int free_buffers(int id) {
    const auto& buffers = queue_at("HasIdleBuffer", id).buffers;
    return static_cast<int>(std::ranges::count(buffers, State::Free, &Queue::Buffer::state));
}

}  // namespace evokernel_emu

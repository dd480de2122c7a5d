#include <span>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/backend/ascend/emulator/diagnosis.h"
#include "core/backend/ascend/emulator/signals.h"

// Sites go as offsets here, since numbering one would put a paused run out of step with its survey.
namespace evokernel_emu {
namespace {

constexpr std::size_t kBytesInLine = 768;

const char* name_of(Pipe pipe) { return kPipeNames[core().is_cube ? 1 : 0][index_of(pipe)]; }

bool is_on_core(Pipe pipe) { return core().is_cube ? pipe != Pipe::Vector : pipe < Pipe::Cube; }

/// What has never been written is left out.
void report_memory() {
    const std::span memory(core().memory);
    for (std::size_t start = 0; start < memory.size(); start += kBytesInLine) {
        const auto bytes = memory.subspan(start, std::min(kBytesInLine, memory.size() - start));
        if (std::ranges::all_of(bytes, [](char byte) { return byte == kGarbage; })) continue;
        std::string digits;
        for (const char byte : bytes) {
            for (const int shift : {4, 0}) digits += "0123456789abcdef"[(byte >> shift) & 15];
        }
        report("memory", start, digits);
    }
}

void report_buffers() {
    const auto& running = core();
    for (std::size_t space = 0; space < kSpaces.size(); ++space) {
        const auto& [name, start, bytes] = kSpaces[space];
        if (running.has(static_cast<Space>(space))) report("space", name, start, bytes, int{kGarbage});
    }
    for (const auto& [place, site] : running.buffers) {
        if (running.has(place.space))
            report("buffer", facts_of(place.space).name, running.offset_of(place.data), place.bytes,
                   offsets_of(site));
    }
}

void report_queues() {
    constexpr std::array kStates{"free", "taken", "queued"};
    for (const auto& queue : core().queues) {
        std::string states;
        for (const auto& buffer : queue.buffers)
            states += text_of(states.empty() ? "" : ", ", kStates.at(static_cast<std::size_t>(buffer.state)));
        if (!queue.buffers.empty())
            report("queue", name_of(queue.route.producer), name_of(queue.route.consumer), queue.depth,
                   offsets_of(queue.site), states);
    }
}

void report_flags() {
    for (std::size_t from = 0; from < kPipes; ++from) {
        for (std::size_t to = 0; to < kPipes; ++to) {
            for (const auto& flag : core().events[from][to].raised)
                report("flag",
                       text_of("event ", flag.event, " from ", name_of(static_cast<Pipe>(from)), " to ",
                               name_of(static_cast<Pipe>(to))),
                       offsets_of(flag.site));
        }
    }
    report_signals();
}

}  // namespace

void report_core() {
    for (std::size_t index = 0; index < kPipes; ++index) {
        if (const auto pipe = static_cast<Pipe>(index); is_on_core(pipe))
            report("pipe", name_of(pipe), core().timeline.now(pipe) / chip.megahertz);
    }
    report_buffers();
    report_memory();
    report_queues();
    report_flags();
}

}  // namespace evokernel_emu

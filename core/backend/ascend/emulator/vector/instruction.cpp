#include "core/backend/ascend/emulator/vector/instruction.h"

#include <algorithm>
#include <cstring>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/vector/banks.h"

namespace evokernel_emu {
namespace {

constexpr std::uint64_t kAll = ~std::uint64_t{0};
constexpr std::int64_t kMostRepeats = 255;

std::uint64_t low_bits(std::int64_t count) {
    return count >= 64 ? kAll : (std::uint64_t{1} << std::max<std::int64_t>(count, 0)) - 1;
}

std::size_t lanes_of(const VectorCall& call) {
    return kRepeatBytes / std::max({2U, size_of(call.result.type), size_of(call.first.type)});
}

}  // namespace

void set_mask_counts(bool counts) { core().mask_counts = counts; }
void set_mask(uint64_t high, uint64_t low) { core().mask = {low, high}; }

uint64_t* address_registers() { return core().address_registers.data(); }

void set_mask_prefix(int64_t length, bool counts) {
    if (counts) return set_mask(0, static_cast<std::uint64_t>(length));
    set_mask(low_bits(length - 64), low_bits(length));
}

Instruction::Instruction(const VectorCall& call)
    : Operation(call.name, Pipe::Vector), call_(call), lanes_(lanes_of(call)) {
    resolve(call.extent);
    if (usual_.width == 0) repeats_ = 0;
    if (repeats_ == 0) return;
    for (const auto* source : {&call.first, &call.second}) {
        if (source->tensor != nullptr) read("source", *source->tensor, 0);
    }
}

Instruction::Lanes Instruction::first_lanes(std::size_t count) {
    return {~Mask() >> (kMostLanes - count), count};
}

void Instruction::spread(std::int64_t count) {
    if (count < 0 || count > std::int64_t{kUnifiedBufferBytes} * 8) {
        fault("local-bounds", text_of(call(), " was given a count of ", count, ", which no buffer holds"),
              "Work on one tile at a time, and check that the count is not negative");
    }
    const auto elements = static_cast<std::size_t>(count);
    repeats_ = (elements + lanes_ - 1) / lanes_;
    usual_ = first_lanes(lanes_);
    last_ = first_lanes((elements + lanes_ - 1) % lanes_ + 1);
}

void Instruction::resolve(const Extent& extent) {
    auto& registers = core();
    if (extent.form == Extent::Form::Count) {
        registers.mask_counts = false;
        set_mask(kAll, kAll);
        return spread(extent.value);
    }
    if (extent.form == Extent::Form::Bitmap) set_mask(lanes_ > 64 ? extent.bitmap[1] : 0, extent.bitmap[0]);
    if (extent.form == Extent::Form::Prefix) set_mask_prefix(extent.value, registers.mask_counts);
    if (registers.mask_counts) return spread(static_cast<std::int64_t>(registers.mask[0]));

    if (extent.repeats_wrap && (extent.repeats < 0 || extent.repeats > kMostRepeats)) {
        warn("repeat-wrap",
             text_of(call(), " is asked for ", extent.repeats, " repeats, and does ",
                     extent.repeats & kMostRepeats, ": the number has 8 bits"),
             "Loop in steps of at most 255 repeats, or use the form that takes a count");
    }
    repeats_ = static_cast<std::size_t>(extent.repeats_wrap ? extent.repeats & kMostRepeats
                                                            : std::max<std::int64_t>(extent.repeats, 0));
    usual_.mask = (Mask(registers.mask[1]) << 64 | Mask(registers.mask[0])) & first_lanes(lanes_).mask;
    for (usual_.width = lanes_; usual_.width > 0 && !usual_.mask[usual_.width - 1];) --usual_.width;
    usual_.has_gaps = usual_.mask.count() != usual_.width;
    last_ = usual_;
}

std::uint64_t Instruction::repeat_offset(const Operand& operand, std::size_t repeat) const {
    if (call_.extent.form == Extent::Form::Count) return repeat * lanes_ * size_of(operand.type);
    return repeat * static_cast<std::uint64_t>(operand.repeat_stride) * kBlockBytes;
}

void Instruction::load(const char* name, const Operand& operand, std::size_t repeat, Register& into) const {
    const auto bytes = width(repeat) * size_of(operand.type);
    const auto step = operand.block_stride == 1 ? bytes : kBlockBytes;
    for (std::size_t done = 0; done < bytes; done += step) {
        const auto offset =
            repeat_offset(operand, repeat) + done * static_cast<std::uint64_t>(operand.block_stride);
        const auto part = std::min(step, bytes - done);
        std::memcpy(&into[done], touch(name, *operand.tensor, offset, part, false), part);
    }
}

void Instruction::store(const Operand& operand, std::size_t repeat, const Register& from) const {
    if (repeat == 0) write("destination", *operand.tensor, 0);
    const auto size = size_of(operand.type);
    const auto bytes = width(repeat) * size;
    const auto step = operand.block_stride == 1 ? bytes : kBlockBytes;
    for (std::size_t done = 0; done < bytes; done += step) {
        const auto offset =
            repeat_offset(operand, repeat) + done * static_cast<std::uint64_t>(operand.block_stride);
        const auto part = std::min(step, bytes - done);
        char* to = touch("destination", *operand.tensor, offset, part, true);
        if (!usual_.has_gaps) std::memcpy(to, &from[done], part);
        for (std::size_t at = 0; usual_.has_gaps && at < part; at += size) {
            if (usual_.mask[(done + at) / size]) std::memcpy(to + at, &from[done + at], size);
        }
    }
}

bool Instruction::is_dense() const {
    if (usual_.has_gaps || (repeats_ > 1 && usual_.width != lanes_)) return false;
    return std::ranges::all_of(
        std::array{&call_.result, &call_.first, &call_.second}, [&](const Operand* operand) {
            return operand->tensor == nullptr ||
                   (operand->block_stride == 1 &&
                    (repeats_ == 1 || repeat_offset(*operand, 1) == lanes_ * size_of(operand->type)));
        });
}

bool Instruction::overwrites_its_source(std::size_t count) const {
    const char* start = call_.result.tensor->data;
    const char* end = start + count * size_of(call_.result.type);
    return std::ranges::any_of(std::array{&call_.first, &call_.second}, [&](const Operand* source) {
        if (source->tensor == nullptr) return false;
        const char* source_start = source->tensor->data;
        const char* source_end = source_start + count * size_of(source->type);
        return start < source_end && source_start < end && (start > source_start || end > source_end);
    });
}

void Instruction::for_each_run(const std::function<void(const Run&)>& work, bool reads_result) const {
    if (repeats_ == 0) return;
    const auto count = (repeats_ - 1) * lanes_ + last_.width;
    if (is_dense() && !overwrites_its_source(count)) {
        const auto source = [&](const char* name, const Operand& operand) {
            return operand.tensor == nullptr ? nullptr
                                             : read(name, *operand.tensor, count * size_of(operand.type));
        };
        const char* first = source("source", call_.first);
        const char* second = source("second source", call_.second);
        if (reads_result) source("destination", call_.result);
        return work({write("destination", *call_.result.tensor, count * size_of(call_.result.type)), first,
                     second, 0, count});
    }
    if (is_dense() && repeats_ > 1 && is_unreported("overlap", site())) {
        warn("overlap",
             text_of(call(),
                     "'s destination overlaps its source, so later repeats read what earlier ones wrote"),
             "Give it a tensor of its own, or exactly the source");
    }
    std::array<Register, 3> registers;
    for (std::size_t repeat = 0; repeat < repeats_; ++repeat) {
        const auto source = [&](const char* name, const Operand& operand, Register& into) -> char* {
            if (operand.tensor == nullptr) return nullptr;
            load(name, operand, repeat, into);
            return into.data();
        };
        if (reads_result) source("destination", call_.result, registers[0]);
        work({registers[0].data(), source("source", call_.first, registers[1]),
              source("second source", call_.second, registers[2]), repeat * lanes_, width(repeat)});
        store(call_.result, repeat, registers[0]);
    }
}

void Instruction::charge_repeats(double cycles_each) const {
    charge(chip.costs.vector_start + cycles_each * static_cast<double>(repeats_));
}

double Instruction::bank_cycles() const {
    constexpr std::size_t kLongestPeriod = 16;
    const bool is_regular = std::ranges::all_of(
        std::array{&call_.result, &call_.first, &call_.second}, [&](const Operand* operand) {
            return operand->tensor == nullptr || repeat_offset(*operand, 1) == kRepeatBytes;
        });
    const auto samples = std::min(repeats_, is_regular ? 1 : kLongestPeriod);
    double cycles = 0;
    for (std::size_t repeat = 0; repeat < samples; ++repeat) {
        const auto blocks_of = [&](const Operand& operand) {
            if (operand.tensor == nullptr) return RepeatBlocks{};
            const auto start = static_cast<std::uint64_t>(running_core->offset_of(operand.tensor->data)) +
                               repeat_offset(operand, repeat);
            // What stays in place from one repeat to the next is read once.
            const auto bytes =
                repeat > 0 && repeat_offset(operand, 1) == 0 ? 0 : usual_.width * size_of(operand.type);
            return RepeatBlocks{start / kBlockBytes, static_cast<std::uint32_t>(operand.block_stride),
                                whole_blocks(bytes) / kBlockBytes};
        };
        cycles += cycles_in_banks(blocks_of(call_.result), blocks_of(call_.first), blocks_of(call_.second));
    }
    return samples == 0 ? 1 : cycles / static_cast<double>(samples);
}

}  // namespace evokernel_emu

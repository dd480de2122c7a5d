#include <vector>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/vector/instruction.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

using Run = Instruction::Run;

void fill(char* to, std::uint64_t bits, std::size_t count, std::uint32_t size) {
    if (size == 2)
        std::fill_n(reinterpret_cast<std::uint16_t*>(to), count, static_cast<std::uint16_t>(bits));
    else
        std::fill_n(reinterpret_cast<std::uint32_t*>(to), count, static_cast<std::uint32_t>(bits));
}

bool is_in_pattern(std::uint64_t pattern, std::size_t index) {
    return pattern <= 2 ? index % 2 == pattern - 1 : pattern == 7 || index % 4 == pattern - 3;
}

}  // namespace

void duplicate(const VectorCall& call) {
    const Instruction instruction(call);
    instruction.for_each_run(
        [&](const Run& run) { fill(run.result, call.scalar, run.count, size_of(call.result.type)); });
    instruction.charge_repeats(1);
}

void count_up(const VectorCall& call) {
    const Instruction instruction(call);
    const auto type = call.result.type;
    instruction.for_each_run([&](const Run& run) {
        with_working_type(type, [&]<class Number>(Number) {
            const auto first = number_from_bits<Number>(type, call.scalar);
            for_each_chunk(run.count, [&](std::size_t start, std::size_t count) {
                Chunk<Number> values;
                for (std::size_t i = 0; i < count; ++i)
                    values[i] = first + static_cast<Number>(run.start + start + i);
                values.store(type, run.result + start * size_of(type), count);
            });
        });
    });
    instruction.charge_vector(8, 2, instruction.repeats() * kRepeatBytes);
}

void copy_lanes(const VectorCall& call) {
    const auto move = [](const VectorCall& part) {
        const Instruction instruction(part);
        instruction.for_each_run([&](const Run& run) {
            std::memmove(run.result, run.first, run.count * size_of(part.result.type));
        });
        instruction.charge_repeats(instruction.bank_cycles());
    };
    if (!core().mask_counts) return move(call);
    // Here alone, a counting mask is the length of each repeat, whose own blocks follow one another.
    const auto advanced = [](const Operand& operand, std::int64_t repeat, Local& place) {
        const auto skipped = static_cast<std::uint32_t>(repeat * operand.repeat_stride * kBlockBytes);
        place = after(*operand.tensor, skipped);
        return Operand{&place, operand.type, operand.block_stride, operand.block_stride * 8};
    };
    for (std::int64_t repeat = 0; repeat < static_cast<std::uint8_t>(call.extent.repeats); ++repeat) {
        Local to;
        Local from;
        move({call.name, call.extent, advanced(call.result, repeat, to), advanced(call.first, repeat, from)});
    }
}

void broadcast_blocks(const VectorCall& call) {
    constexpr std::size_t kBlocks = kRepeatBytes / kBlockBytes;
    // It takes no mask, and leaves the registers as they were.
    const auto saved = std::pair(std::exchange(core().mask_counts, false), core().mask);
    const Instruction instruction(call);
    std::tie(core().mask_counts, core().mask) = saved;

    const auto size = size_of(call.result.type);
    auto result = call.result;
    result.block_stride = std::max(result.block_stride, 1);
    for (std::size_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
        const char* values =
            instruction.touch("source", *call.first.tensor, repeat * kBlocks * size, kBlocks * size, false);
        Register blocks;
        for (std::size_t block = 0; block < kBlocks; ++block) {
            std::uint64_t bits = 0;
            std::memcpy(&bits, values + block * size, size);
            fill(&blocks[block * kBlockBytes], bits, kBlockBytes / size, size);
        }
        instruction.store(result, repeat, blocks);
    }
    instruction.charge_repeats(1);
}

void gather(const VectorCall& call) {
    const Instruction instruction(call);
    const auto size = size_of(call.result.type);
    for (std::size_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
        const auto width = instruction.width(repeat);
        const auto* offsets = reinterpret_cast<const std::uint32_t*>(instruction.touch(
            "srcOffset", *call.second.tensor, repeat * instruction.lanes() * 4, width * 4, false));
        Register values;
        for (std::size_t lane = 0; lane < width; ++lane) {
            if (!instruction.mask(repeat)[lane]) continue;
            const std::uint32_t offset = static_cast<std::uint32_t>(call.scalar) + offsets[lane];
            if (offset % size != 0) {
                fault("alignment",
                      text_of("Gather is given the offset ", offset, ", which is within an element"),
                      "Offsets are in bytes: multiply indices by the element's size");
            }
            std::memcpy(&values[lane * size],
                        instruction.touch("source", *call.first.tensor, offset, size, false), size);
        }
        instruction.store(call.result, repeat, values);
    }
    instruction.charge_repeats(static_cast<double>(instruction.lanes()) / chip.costs.gathered_per_cycle);
}

uint64_t gather_marked(const VectorCall& call) {
    const Instruction instruction(call);
    if (call.second.tensor == nullptr && (call.scalar < 1 || call.scalar > 7))
        fault("pattern", text_of("GatherMask is given the pattern ", call.scalar), "Use one from 1 to 7");
    const auto size = size_of(call.result.type);
    const auto length = static_cast<std::size_t>(call.extent.value);
    const auto per_block = kBlockBytes / size;
    std::vector<char> kept;
    for (std::int64_t repeat = 0; repeat < call.extent.repeats; ++repeat) {
        const auto start_of = [&](const Operand& operand) {
            return static_cast<std::uint64_t>(repeat * operand.repeat_stride) * kBlockBytes;
        };
        const char* marks = call.second.tensor == nullptr
                                ? nullptr
                                : instruction.touch("pattern", *call.second.tensor, start_of(call.second),
                                                    (length + 7) / 8, false);
        const char* block = nullptr;
        for (std::size_t i = 0; i < length; ++i) {
            if (i % per_block == 0) {
                const auto offset =
                    start_of(call.first) + i * size * static_cast<std::uint64_t>(call.first.block_stride);
                block = instruction.touch("source", *call.first.tensor, offset, kBlockBytes, false);
            }
            if (marks != nullptr ? (marks[i / 8] >> i % 8 & 1) != 0 : is_in_pattern(call.scalar, i))
                kept.insert(kept.end(), block + i % per_block * size, block + (i % per_block + 1) * size);
        }
    }
    std::ranges::copy(kept, instruction.write("destination", *call.result.tensor, kept.size()));
    instruction.charge_repeats(static_cast<double>(call.extent.repeats));
    wait_for(Pipe::Scalar, Pipe::Vector);  // for the count
    return kept.size() / size;
}

void transpose(const VectorCall& call, uint32_t matrices, uint32_t rows, uint32_t columns) {
    const Operation operation(call.name, Pipe::Vector);
    const std::size_t size = size_of(call.result.type);
    const auto matrix_bytes = size * rows * columns;
    const auto bytes = matrices * matrix_bytes;
    const char* source = operation.read("source", *call.first.tensor, bytes);
    const std::vector<char> from(source, source + bytes);
    char* to = operation.write("destination", *call.result.tensor, bytes);
    for (std::size_t start = 0; start < bytes; start += matrix_bytes) {
        for (std::size_t i = 0; i < std::size_t{rows} * columns; ++i)
            std::memcpy(to + start + (i % columns * rows + i / columns) * size, &from[start + i * size],
                        size);
    }
    operation.charge_vector(1, 4, bytes);
}

void transpose_blocks(const VectorCall& call, const uint64_t* to, const uint64_t* from) {
    constexpr std::size_t kBlocks = 16;
    const Operation operation(call.name, Pipe::Vector);
    const std::size_t size = size_of(call.result.type);
    if (size == 1) not_emulated("TransDataTo5HD of 8-bit elements");
    const auto repeats = static_cast<std::uint64_t>(call.extent.repeats);
    for (std::uint64_t repeat = 0; repeat < repeats; ++repeat) {
        // A single repeat is moved by its strides too.
        const auto block_at = [&](std::uint64_t address, const Operand& operand) {
            const auto steps =
                (repeats == 1 ? 1 : repeat) * static_cast<std::uint64_t>(operand.repeat_stride);
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            return Local{reinterpret_cast<char*>(address + steps * kBlockBytes), kBlockBytes};
        };
        Register turned;
        for (std::size_t row = 0; row < kBlocks; ++row) {
            const char* block = operation.read("source", block_at(from[row], call.first), kBlockBytes);
            for (std::size_t column = 0; column < kBlockBytes / size; ++column)
                std::memcpy(&turned[(column * kBlocks + row) * size], block + column * size, size);
        }
        for (std::size_t block = 0; block < kBlocks; ++block) {
            std::memcpy(operation.write("destination", block_at(to[block], call.result), kBlockBytes),
                        &turned[block * kBlockBytes], kBlockBytes);
        }
    }
    operation.charge_vector(1, 4, repeats * kBlocks * kBlockBytes);
}

}  // namespace evokernel_emu

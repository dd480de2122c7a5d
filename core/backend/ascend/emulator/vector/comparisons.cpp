#include <functional>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/vector/instruction.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

constexpr std::uint32_t kRegisterBytes = kMostLanes / 8;

template <class Number>
void compare_lanes(Relation relation, const Number* a, const Number* b, std::size_t count, char* bits) {
    const auto pack = [&](auto holds) {
        for (std::size_t byte = 0; byte * 8 < count; ++byte) {
            unsigned packed = 0;
            for (std::size_t i = byte * 8; i < std::min(count, byte * 8 + 8); ++i)
                packed |= unsigned{holds(a[i], b[i])} << i % 8;
            bits[byte] = static_cast<char>(packed);
        }
    };
    switch (relation) {
        case Relation::Less: return pack(std::less{});
        case Relation::Greater: return pack(std::greater{});
        case Relation::Equal: return pack(std::equal_to{});
        case Relation::LessEqual: return pack(std::less_equal{});
        case Relation::GreaterEqual: return pack(std::greater_equal{});
        case Relation::NotEqual: return pack(std::not_equal_to{});
    }
}

template <class Number>
void compare_repeats(const Instruction& instruction, const VectorCall& call, Relation relation) {
    const auto type = call.first.type;
    std::array<Register, 2> sources;
    Chunk<Number> first;
    Chunk<Number> second;
    std::fill_n(second.begin(), kMostLanes, number_from_bits<Number>(type, call.scalar));
    for (std::size_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
        const auto count = instruction.width(repeat);
        instruction.load("source", call.first, repeat, sources[0]);
        if (call.second.tensor != nullptr) {
            instruction.load("second source", call.second, repeat, sources[1]);
            second.copy(type, sources[1].data(), count);
        }
        char* bits = call.result.tensor == nullptr
                         ? reinterpret_cast<char*>(core().compared.data())
                         : instruction.touch("destination", *call.result.tensor,
                                             repeat * instruction.lanes() / 8, (count + 7) / 8, true);
        compare_lanes(relation, first.view(type, sources[0].data(), count), second.data(), count, bits);
    }
}

template <class Element>
void select_run(const Instruction::Run& run, const char* choices, std::size_t period, std::uint64_t scalar) {
    auto* result = reinterpret_cast<Element*>(run.result);
    const auto* first = reinterpret_cast<const Element*>(run.first);
    const auto* second = reinterpret_cast<const Element*>(run.second);
    for (std::size_t i = 0; i < run.count; ++i) {
        const auto bit = (run.start + i) & (period - 1);
        const auto other = second != nullptr ? second[i] : static_cast<Element>(scalar);
        const auto chosen = static_cast<Element>(-(choices[bit / 8] >> bit % 8 & 1));
        result[i] = (first[i] & chosen) | (other & ~chosen);
    }
}

}  // namespace

void compare(const VectorCall& call, Relation relation) {
    // The result is bits, so only the sources decide the number of lanes.
    auto sized = call;
    sized.result.type = call.first.type;
    const Instruction instruction(sized);
    if (call.first.type == Type::Int32 && relation != Relation::Equal) {
        fault("compare-mode", text_of("on Atlas A2, ", call.name, " takes int32_t only with CMPMODE::EQ"),
              "Cast to float first");
    }
    const auto bytes = call.extent.value * size_of(call.first.type);
    if (call.extent.form == Extent::Form::Count && bytes % kRepeatBytes != 0 &&
        is_unreported("compare-count", instruction.site())) {
        warn("compare-count",
             text_of(call.name, "'s count covers ", bytes, " bytes, and must cover a multiple of 256"),
             "Round the count up, and size the buffers to match");
    }
    if (call.result.tensor != nullptr) instruction.write("destination", *call.result.tensor, 0);
    with_working_type(call.first.type,
                      [&]<class Number>(Number) { compare_repeats<Number>(instruction, call, relation); });
    instruction.charge_repeats(instruction.bank_cycles());
}

void load_compare_register(const Local& from) {
    const Operation operation("SetCmpMask", Pipe::Vector);
    std::memcpy(core().compared.data(), operation.read("source", from, kRegisterBytes), kRegisterBytes);
    operation.charge_vector(1, 0, 0);
}

void store_compare_register(const Local& to) {
    const Operation operation("GetCmpMask", Pipe::Vector);
    std::memcpy(operation.write("destination", to, kRegisterBytes), core().compared.data(), kRegisterBytes);
    operation.charge_vector(1, 0, 0);
}

uint64_t compare_register() { return core().compared[0]; }

void select(const VectorCall& call, const Local* choices, bool restarts) {
    const Instruction instruction(call);
    if (instruction.repeats() == 0) return;
    if (choices == nullptr && !restarts)
        not_emulated("Select with its mask's address in the compare register");
    if (!restarts &&
        core().allocated[static_cast<std::size_t>(Space::Unified)] > kUsableBufferBytes + kRepeatBytes) {
        warn("capacity",
             "Select works in the last 8 KiB of the unified buffer, which InitBuffer has handed out",
             "Allocate at most 184 KiB");
    }
    const auto last = restarts ? 0 : instruction.repeats() - 1;
    const auto bytes = (last * instruction.lanes() + instruction.width(last) + 7) / 8;
    // The destination may be the mask's own buffer.
    static std::vector<char> bits;
    const char* source = choices == nullptr ? reinterpret_cast<const char*>(core().compared.data())
                                            : instruction.read("mask", *choices, bytes);
    bits.assign(source, source + bytes);
    const auto period = restarts ? instruction.lanes() : 0;
    instruction.for_each_run([&](const Instruction::Run& run) {
        if (size_of(call.result.type) == 2)
            return select_run<std::uint16_t>(run, bits.data(), period, call.scalar);
        select_run<std::uint32_t>(run, bits.data(), period, call.scalar);
    });
    instruction.charge_repeats(2);
}

}  // namespace evokernel_emu

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/vector/numbers.h"
#include "emu/vector_unit.h"

namespace evokernel_emu {
namespace {

constexpr std::uint64_t kRecordBytes = 8;
constexpr std::uint32_t kLongestList = 4095;

struct Record {
    std::uint32_t score_bits;
    std::uint32_t index;
};

/// Equal scores keep their order.
bool comes_before(Type type, const Record& one, const Record& other) {
    const auto a = number_from_bits<float>(type, one.score_bits);
    const auto b = number_from_bits<float>(type, other.score_bits);
    return b == b && (a != a || a > b);  // NOLINT(misc-redundant-expression)
}

void charge_records(const Operation& call, double records, double passes = 1) {
    call.charge(passes * (chip.costs.vector_start + records / costs::kSortedPerCycle));
}

}  // namespace

void sort_runs(const char* name, Type type, const Local& records, const Local& scores, const Local& indices,
               uint32_t count, uint32_t run) {
    const Operation call(name, Pipe::Vector);
    if (count == 0) return;
    const std::uint64_t size = size_of(type);
    const char* score = call.read("scores", scores, count * size);
    const char* index = call.read("indices", indices, count * sizeof(std::uint32_t));
    std::vector<Record> sorted(count);
    for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(&sorted[i].score_bits, score + i * size, size);
        std::memcpy(&sorted[i].index, index + i * sizeof(std::uint32_t), sizeof(std::uint32_t));
    }
    for (auto first = sorted.begin(); first != sorted.end(); first += run)
        std::stable_sort(first, first + run,
                         [&](const Record& a, const Record& b) { return comes_before(type, a, b); });
    std::memcpy(call.write("destination", records, count * kRecordBytes), sorted.data(),
                count * kRecordBytes);
    double passes = 1;
    for (std::uint32_t merged = 32; merged < run; merged *= 4) ++passes;
    charge_records(call, count, passes);
}

void merge_lists(const Merge& merge) {
    const Operation call("MrgSort", Pipe::Vector);
    const std::size_t lists = merge.list_bits == 15 ? 4 : merge.list_bits == 7 ? 3 : 2;
    if (lists == 2 && merge.list_bits != 3)
        fault("shape", text_of("MrgSort's validBit is ", merge.list_bits), "Pass 3, 7 or 15");
    std::uint64_t total = 0;
    for (std::size_t list = 0; list < lists; ++list) {
        if (merge.lengths[list] > kLongestList)
            fault("shape", text_of("MrgSort is given a list of ", merge.lengths[list]),
                  text_of("Keep each at ", kLongestList, " or less"));
        total += merge.lengths[list];
    }
    std::vector<Record> merged;
    auto& taken = core().last_merged;
    for (std::uint64_t repeat = 0; repeat < merge.repeats; ++repeat) {
        std::array<const Record*, 4> sources{};
        for (std::size_t list = 0; list < lists; ++list) {
            if (merge.lengths[list] > 0)
                sources[list] = reinterpret_cast<const Record*>(
                    call.read("source", after(merge.lists[list], repeat * total * kRecordBytes),
                              merge.lengths[list] * kRecordBytes, kRecordBytes));
        }
        taken = {};
        for (std::uint64_t done = 0; done < total; ++done) {
            std::size_t best = lists;
            for (std::size_t list = 0; list < lists; ++list) {
                if (taken[list] < merge.lengths[list] &&
                    (best == lists ||
                     comes_before(merge.type, sources[list][taken[list]], sources[best][taken[best]])))
                    best = list;
            }
            merged.push_back(sources[best][taken[best]++]);
            if (merge.stops_early && taken[best] == merge.lengths[best]) break;
        }
    }
    const auto bytes = merged.size() * kRecordBytes;
    char* to = call.write("destination", merge.result, bytes);
    for (std::size_t list = 0; list < lists; ++list) {
        const char* source = merge.lists[list].data;
        if (source < to + bytes && to < source + merge.lengths[list] * kRecordBytes)
            warn("overlap", "MrgSort's destination overlaps one of its lists", "Merge into another tensor");
    }
    std::copy_n(reinterpret_cast<const char*>(merged.data()), bytes, to);
    charge_records(call, static_cast<double>(merged.size()));
}

uint32_t last_merged(int list) {
    wait_for(Pipe::Scalar, Pipe::Vector);
    return core().last_merged.at(static_cast<std::size_t>(list));
}

void split_records(Type type, const Local& scores, const Local& indices, const Local& records,
                   uint32_t count) {
    const Operation call("Extract", Pipe::Vector);
    const auto* first = reinterpret_cast<const Record*>(call.read("source", records, count * kRecordBytes));
    const std::vector<Record> all(first, first + count);
    const std::uint64_t size = size_of(type);
    char* score = call.write("values", scores, count * size);
    char* index = call.write("indices", indices, count * sizeof(std::uint32_t));
    for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(score + i * size, &all[i].score_bits, size);
        std::memcpy(index + i * sizeof(std::uint32_t), &all[i].index, sizeof(std::uint32_t));
    }
    call.charge_vector(2, 2, count * kRecordBytes);
}

}  // namespace evokernel_emu

#include <cstring>
#include <vector>

#include "core/backend/ascend/emulator/cube/arithmetic.h"
#include "core/backend/ascend/emulator/cube/unit_flags.h"
#include "core/backend/ascend/emulator/global_copy.h"

// Fixpipe: what takes sums out of L0C, converts them and lays them out.
namespace evokernel_emu {
namespace {

constexpr std::uint64_t kResultSide = 16;
constexpr std::uint64_t kSumBytes = 4;
constexpr std::uint64_t kRowBytes = kResultSide * kSumBytes;

/// Hands out the converted sums in runs that lie side by side in the target.
class Sums {
public:
    Sums(const Operation& call, const Local& from, const SumsTransfer& how)
        : call_(call),
          from_(from),
          how_(how),
          cube_(core().cube),
          size_(size_of(how.to)),
          matrices_(how.is_by_rows ? cube_.matrices : 1),
          panels_((how.columns + kResultSide - 1) / kResultSide) {
        call.require("source", from, Space::L0C);
        call.read("source", from, 0, kRowBytes);
        if (matrices_ == 0) return;
        bytes_ = static_cast<std::int64_t>(place(matrices_ - 1, panels_ - 1) + how.rows * kRowBytes);
        if (how.unit_flag != 0 && !follow_flagged(call, cube_.products, from, bytes_, cycles())) {
            fault("deadlock", "Fixpipe would hang: its unit flag waits for sums that no Mmad has released",
                  "Give the last Mmad into them the unitFlag 3");
        }
        if (how.scale == SumsTransfer::Scale::Columns)
            scales_ = reinterpret_cast<const std::uint64_t*>(
                call.read("scales", cube_.scales, how.columns * sizeof(std::uint64_t)));
        for (std::uint64_t matrix = 0; matrix < matrices_; ++matrix) {
            for (std::uint64_t panel = 0; panel < panels_; ++panel)
                call.touch("source", from, place(matrix, panel), how.rows * kRowBytes, false);
        }
    }

    double cycles() const {
        return costs::kCubeStart + static_cast<double>(matrices_ * how_.rows * panels_ * kResultSide *
                                                       std::max<std::uint64_t>(size_, 2)) /
                                       costs::kStoreBytesPerCycle;
    }

    /// Calls `put(offset in the target, data, bytes)`.
    template <class Put>
    void for_each_run(Put put) const {
        // In the NZ layout, bytes join two panels, and floats may split one.
        const std::uint64_t width = how_.is_by_rows        ? how_.columns
                                    : size_ == 1           ? 2 * kResultSide
                                    : how_.splits_channels ? kResultSide / 2
                                                           : kResultSide;
        const std::uint64_t rows_in_run = how_.is_by_rows ? 1 : how_.rows;
        std::vector<char> run(rows_in_run * width * size_);
        for (std::uint64_t matrix = 0; matrix < matrices_; ++matrix) {
            for (std::uint64_t left = 0; left < how_.columns; left += width) {
                const auto count = std::min(width, panels_ * kResultSide - left);
                for (std::uint64_t top = 0; top < how_.rows; top += rows_in_run) {
                    for (std::uint64_t row = 0; global_memory.holds_data && row < rows_in_run; ++row)
                        convert(matrix, top + row, left, count, &run[row * count * size_]);
                    put(how_.is_by_rows
                            ? (matrix * cube_.matrix_target_stride + top * how_.target_stride) * size_
                            : left / width * how_.target_stride * kBlockBytes,
                        run.data(), rows_in_run * count * size_);
                }
            }
        }
    }

    void finish() const {
        if (how_.unit_flag != 3) return;
        note_flagged(call_, cube_.stores, from_, bytes_, cycles());
        const auto first = core().offset_of(from_.data);
        for (auto& product : cube_.products)
            product.is_held &= product.end <= first || first + bytes_ <= product.first;
    }

private:
    std::uint64_t place(std::uint64_t matrix, std::uint64_t panel) const {
        return (matrix * cube_.matrix_source_stride * kResultSide + panel * how_.source_stride) * kRowBytes;
    }

    void convert(std::uint64_t matrix, std::uint64_t row, std::uint64_t left, std::uint64_t count,
                 char* to) const {
        for (std::uint64_t column = left; column < left + count; ++column, to += size_) {
            const char* sum = from_.data + place(matrix, column / kResultSide) + row * kRowBytes +
                              column % kResultSide * kSumBytes;
            double value = how_.from == Type::Int32
                               ? static_cast<double>(*reinterpret_cast<const std::int32_t*>(sum))
                               : *reinterpret_cast<const float*>(sum);
            if (how_.has_relu) value = std::max(value, 0.0);
            if (how_.scale != SumsTransfer::Scale::None)
                value = quantised(value,
                                  scales_ == nullptr      ? cube_.scale
                                  : column < how_.columns ? scales_[column]
                                                          : 0,
                                  how_.to);
            const auto narrowed = static_cast<float>(value);
            if (how_.to == Type::Int32)
                *reinterpret_cast<std::int32_t*>(to) = static_cast<std::int32_t>(value);
            else
                narrow(how_.to, &narrowed, to, 1);
        }
    }

    const Operation& call_;
    const Local& from_;
    const SumsTransfer& how_;
    CubeSettings& cube_;
    std::uint64_t size_;
    std::uint64_t matrices_;
    std::uint64_t panels_;
    std::int64_t bytes_ = 0;
    const std::uint64_t* scales_ = nullptr;
};

}  // namespace

void set_sums_matrices(uint32_t count, uint32_t source_stride, uint32_t target_stride) {
    auto& cube = core().cube;
    cube.matrices = count;
    cube.matrix_source_stride = source_stride;
    cube.matrix_target_stride = target_stride;
}

void set_sums_scale(uint64_t word) { core().cube.scale = word; }
void set_sums_scales(const Local& words) { core().cube.scales = words; }

void store_sums(void* to, bool bypasses_l2, const Local& from, const SumsTransfer& transfer) {
    if (!core().is_cube || transfer.rows == 0 || transfer.columns == 0) return;
    GlobalCopy copy("Fixpipe", Pipe::Store, bypasses_l2);
    const Sums sums(copy, from, transfer);
    sums.for_each_run([&](std::uint64_t offset, const char* data, std::uint64_t bytes) {
        copy.write_row(static_cast<char*>(to) + offset, data, bytes, transfer.to);
    });
    copy.charge_rows(sums.cycles());
    sums.finish();
}

void store_sums(const Local& to, const Local& from, const SumsTransfer& transfer) {
    if (!core().is_cube || transfer.rows == 0 || transfer.columns == 0) return;
    const Operation copy("Fixpipe", Pipe::Store);
    copy.require("destination", to, Space::L1);
    copy.write("destination", to, 0);
    const Sums sums(copy, from, transfer);
    sums.for_each_run([&](std::uint64_t offset, const char* data, std::uint64_t bytes) {
        std::memcpy(copy.touch("destination", to, offset, bytes, true), data, bytes);
    });
    copy.charge(sums.cycles());
    sums.finish();
}

}  // namespace evokernel_emu

#pragma once

#include "core/backend/ascend/emulator/checks/bounds.h"

namespace evokernel_emu {

/// A copy between a core and global memory, one row at a time.
class GlobalCopy : public Operation {
public:
    GlobalCopy(const char* call, Pipe pipe, bool bypasses_l2);

    /// What lies outside the tensor reads as garbage.
    void read_row(char* to, const char* from, std::uint64_t bytes);

    /// Atomically, if the core is set to. `type` is that of the elements, where the call knows it.
    void write_row(char* to, const char* from, std::uint64_t bytes, Type type = Type::Other);

    /// For all the rows so far.
    void charge_rows() const;

    /// For rows that the core has prepared in `cycles`.
    void charge_rows(double cycles) const;

private:
    GlobalPart locate(const char* row, std::uint64_t bytes);

    Access access_;
    bool bypasses_l2_;
    double cycles_ = 0;
    const char* first_row_ = nullptr;
    const Tensor* tensor_ = nullptr;
};

/// What a row takes from global memory into L1.
double cube_row_cycles(double bytes);

}  // namespace evokernel_emu

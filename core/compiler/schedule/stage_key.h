#pragma once

#include <map>

#include "core/compiler/ir/program.h"

namespace evokernel::compiler {

/// Stands for some stages, with each name replaced by the order of its first use.
class StageKey {
public:
    void add(const Frame& frame, Stage stage, std::size_t rows);

    std::string hash() const;

    /// In that order.
    std::vector<std::string> names() const;

private:
    std::string shape_;
    std::map<std::string, std::size_t, std::less<>> numbers_;
};

}  // namespace evokernel::compiler

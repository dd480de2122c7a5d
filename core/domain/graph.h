#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/domain/tensor.h"

namespace evokernel {

/// An operator's argument: one number, tensor or word, a list of them, or (all empty) None.
struct Operand {
    std::vector<std::string> tensors;  ///< names of values
    std::vector<double> numbers;
    std::string word;
    std::vector<std::string> formulas;   ///< one for each number if any varies, written as a tensor's are
    std::vector<std::int64_t> integers;  ///< the numbers exactly, if Python has them all as `int` or `bool`
};

/// One call of a core ATen operator.
struct Node {
    std::string op;                           ///< without namespace or overload: "add", "_softmax"
    std::map<std::string, Operand> operands;  ///< by their names in the operator's schema, defaults included
    std::vector<TensorSpec> results;
    int line = 0;  ///< of the task's file, if it is known
};

/// A task's computation, in order of execution. Values are named; the lists follow the problem's tensors.
struct Graph {
    std::vector<std::string> inputs;
    std::vector<Node> nodes;
    std::vector<std::string> outputs;

    /// The distinct operators, in order of first use.
    std::vector<std::string> operators() const {
        std::vector<std::string> names;
        for (const auto& node : nodes) {
            if (std::ranges::find(names, node.op) == names.end()) names.push_back(node.op);
        }
        return names;
    }
};

}  // namespace evokernel

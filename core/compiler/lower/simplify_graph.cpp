#include "core/compiler/lower/simplify_graph.h"

#include <set>
#include <unordered_map>

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kMostTermsOfBytes = 1 << 17;  // whose sum fits 32 bits

class Simplifier {
public:
    explicit Simplifier(const Problem& problem) : graph_(problem.graph.value()) {
        for (std::size_t i = 0; i < graph_.inputs.size(); ++i)
            specs_[graph_.inputs[i]] = &problem.inputs.at(i);
        for (const auto& name : graph_.outputs) ++readers_[name];
        for (auto& node : graph_.nodes) {
            for (const auto& [formal, operand] : node.operands) {
                for (const auto& name : operand.tensors) ++readers_[name];
            }
            for (const auto& result : node.results) specs_[result.name] = &result;
            if (!node.results.empty()) makers_[node.results.front().name] = &node;
        }
    }

    Graph run() && {
        for (auto& node : graph_.nodes) {
            if (node.op == "_softmax") drop_shift(node);
            if (node.op == "slice") set_last_term_beside(node);
            if (node.op == "mm") multiply_as_bytes(node);
        }
        return std::move(graph_);
    }

private:
    /// Empty for a number.
    static std::string tensor_of(const Node& node, const std::string& formal) {
        const auto found = node.operands.find(formal);
        return found == node.operands.end() || found->second.tensors.empty() ? ""
                                                                             : found->second.tensors.front();
    }

    static std::optional<double> number_of(const Node& node, const std::string& formal) {
        const auto found = node.operands.find(formal);
        if (found == node.operands.end() || found->second.numbers.size() != 1) return std::nullopt;
        return found->second.numbers.front();
    }

    /// Of the node's first result, from the front, or -1 unless it names just one.
    static std::int64_t axis_of(const Node& node) {
        const auto dim = number_of(node, "dim");
        return dim ? static_cast<std::int64_t>(*dim) + (*dim < 0 ? std::ssize(node.results.front().shape) : 0)
                   : -1;
    }

    Node* maker_of(const std::string& name, const std::set<std::string_view>& ops) const {
        const auto found = makers_.find(name);
        return found != makers_.end() && ops.contains(found->second->op) ? found->second : nullptr;
    }

    std::string before_widening(const std::string& name) const {
        const auto* cast = maker_of(name, {"_to_copy"});
        const bool widens = cast != nullptr && cast->results.front().dtype == DType::Float32 &&
                            has_sixteen_bit_floats(specs_.at(tensor_of(*cast, "self"))->dtype);
        return widens ? tensor_of(*cast, "self") : name;
    }

    /// A softmax takes its row's maximum away in any case.
    void drop_shift(Node& softmax) const {
        const auto* shift = maker_of(before_widening(tensor_of(softmax, "self")), {"sub"});
        if (shift == nullptr || number_of(*shift, "alpha") != 1) return;
        const auto terms = tensor_of(*shift, "self");
        const auto* largest = maker_of(tensor_of(*shift, "other"), {"max", "amax"});
        if (largest != nullptr && tensor_of(*largest, "self") == terms &&
            number_of(*largest, "keepdim") == 1 && axis_of(*largest) == axis_of(softmax))
            softmax.operands.at("self").tensors = {terms};
    }

    /// A term that is appended to each row for a softmax, and cut off again, only adds to its sum.
    void set_last_term_beside(Node& slice) {
        const auto* softmax = maker_of(tensor_of(slice, "self"), {"_softmax"});
        if (softmax == nullptr || softmax->operands.contains("beside") ||
            readers_[tensor_of(slice, "self")] != 1)
            return;
        const auto* joined = maker_of(before_widening(tensor_of(*softmax, "self")), {"cat"});
        const auto axis = axis_of(slice);
        if (joined == nullptr || axis < 0 || axis_of(*softmax) != axis || axis_of(*joined) != axis) return;
        const auto& parts = joined->operands.at("tensors").tensors;
        if (parts.size() != 2) return;
        const auto &terms = *specs_.at(parts[0]), &last = *specs_.at(parts[1]), &kept = slice.results.front();
        const auto along = static_cast<std::size_t>(axis);
        if (number_of(slice, "start").value_or(0) != 0 || number_of(slice, "step") != 1 ||
            kept.shape != terms.shape || kept.formulas != terms.formulas ||
            last.shape.size() != terms.shape.size() || last.shape[along] != 1 ||
            (!last.formulas.empty() && last.formulas[along] != "1") ||
            arithmetic_of(terms.dtype) != arithmetic_of(kept.dtype) ||
            arithmetic_of(last.dtype) != arithmetic_of(kept.dtype))
            return;
        slice.op = softmax->op;
        slice.line = softmax->line;
        slice.operands = softmax->operands;
        slice.operands.at("self").tensors = {parts[0]};
        slice.operands["beside"].tensors = {parts[1]};
    }

    /// The views that lead from a cast of int8 to `name`, and that cast last. None if anything else reads
    /// them.
    std::vector<Node*> widening_of_bytes(std::string name) {
        std::vector<Node*> chain;
        while (auto* node = maker_of(name, {"view", "_unsafe_view", "permute", "_to_copy"})) {
            if (readers_[name] != 1) break;
            chain.push_back(node);
            name = tensor_of(*node, "self");
            if (node->op != "_to_copy") continue;
            if (specs_.at(name)->dtype == DType::Int8) return chain;
            break;
        }
        return {};
    }

    void multiply_as_bytes(Node& product) {
        const auto type = product.results.front().dtype;
        const auto& left = *specs_.at(tensor_of(product, "self"));
        const auto depth = left.shape.back();
        if ((type != DType::Int32 && type != DType::Int64) || depth >= kMostTermsOfBytes ||
            (!left.formulas.empty() && left.formulas.back() != std::to_string(depth)))
            return;
        const std::array chains{widening_of_bytes(tensor_of(product, "self")),
                                widening_of_bytes(tensor_of(product, "mat2"))};
        if (chains[0].empty() || chains[1].empty()) return;
        product.op = "_int_mm";
        for (const auto& chain : chains) {
            for (auto* node : chain) node->results.front().dtype = DType::Int8;
            chain.back()->op = "view";
        }
    }

    Graph graph_;
    std::unordered_map<std::string, const TensorSpec*> specs_;
    std::unordered_map<std::string, Node*> makers_;  ///< of each first result
    std::unordered_map<std::string, int> readers_;
};

}  // namespace

Graph simplified_graph(const Problem& problem) { return Simplifier(problem).run(); }

}  // namespace evokernel::compiler

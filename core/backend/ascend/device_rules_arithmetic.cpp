#include "core/backend/ascend/device_rules_arithmetic.h"

#include <charconv>
#include <span>
#include <unordered_map>

namespace evokernel {
namespace {

/// What follows `key` in `text`, up to one of `ends`; empty if there is no `key`.
std::string_view after(std::string_view text, std::string_view key, std::string_view ends) {
    const auto at = text.find(key);
    if (at == std::string_view::npos) return {};
    text.remove_prefix(at + key.size());
    return text.substr(0, text.find_first_of(ends));
}

struct Instruction {
    std::string_view text;

    bool is(std::initializer_list<std::string_view> opcodes) const {
        return std::ranges::count(opcodes, after(text, " = ", " ")) > 0;
    }
    bool calls(std::initializer_list<std::string_view> prefixes) const {
        const auto callee = contains(text, "call ") ? after(text, " @", "(") : "";
        return std::ranges::any_of(prefixes, [&](auto prefix) { return callee.starts_with(prefix); });
    }
};

bool uses_double(const Instruction& instruction) {
    const bool computes = instruction.is({"fadd", "fsub", "fmul", "fdiv", "fneg", "fcmp", "fpext", "fptrunc",
                                          "sitofp", "uitofp", "fptosi", "fptoui"}) ||
                          instruction.calls({"llvm.fmuladd."});
    return computes && contains(instruction.text, " double");
}

bool casts_unsigned(const Instruction& instruction) {
    return instruction.is({"uitofp", "fptoui"}) && !contains(instruction.text, " i1 ");  // i1 is bool
}

bool casts_to_bfloat16(const Instruction& instruction) {
    return instruction.calls({"_ZN10bfloat16_tC1Ef", "_ZN10bfloat16_tC2Ef"}) &&
           contains(after(instruction.text, ", float ", ")"), "%");
}

bool calls_maths_builtin(const Instruction& instruction) {
    return instruction.calls({"llvm.exp", "llvm.log", "llvm.pow", "llvm.sin.", "llvm.cos.", "llvm.tan."}) &&
           !instruction.calls({"llvm.expect"});
}

/// Whether the first instruction's result goes straight into arithmetic or a comparison.
bool is_operand(std::span<const std::string_view> code) {
    const auto result = fmt::format(" %{}", after(code.front(), "%", " "));
    const auto user = std::ranges::find_if(code.subspan(1), [&](std::string_view line) {
        return contains(line, result + ",") || contains(line, result + ")") || line == "}";
    });
    if (user == code.end()) return false;
    const Instruction next{*user};
    return next.is({"fadd", "fsub", "fmul", "fdiv", "fneg", "fcmp", "phi", "select"}) ||
           next.calls({"llvm.fmuladd."});
}

struct Rule {
    bool (*is_broken_by)(const Instruction&);
    const char* name;
    const char* message;
};

constexpr std::array kRules{
    Rule{uses_double, "double",
         "device code has no double precision. Use float, and give literals their suffix: 0.5f, not 0.5"},
    Rule{casts_unsigned, "unsigned-cast",
         "device code cannot cast between a floating type and an unsigned variable, even by assignment. Go "
         "through a signed type, as in static_cast<float>(static_cast<int32_t>(n)), or pass the float in"},
    Rule{casts_to_bfloat16, "bfloat16-cast",
         "device code cannot cast a variable to bfloat16_t. Use ToBfloat16 for a scalar, or Cast for a "
         "tensor"},
    Rule{calls_maths_builtin, "host-call",
         "device code has no scalar maths but sqrt. Use the vector calls, such as Exp and Ln, on a "
         "LocalTensor"},
};

}  // namespace

std::vector<Finding> refused_arithmetic(std::string_view ir, std::string_view warnings) {
    const auto lines = split(ir, '\n');
    std::unordered_map<std::string_view, std::string_view> metadata;
    for (const auto line : lines) {
        if (line.starts_with('!')) metadata[line.substr(0, line.find(' '))] = line;
    }
    const auto linked = [&](std::string_view node, std::string_view key) {
        return metadata[after(node, key, ",) ")];
    };

    std::vector<Finding> findings;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const auto line = lines[index];
        if (!line.starts_with("  ")) continue;
        const auto* rule =
            std::ranges::find_if(kRules, [&](const Rule& each) { return each.is_broken_by({line}); });
        if (rule == kRules.end()) continue;
        const auto location = linked(line, "!dbg ");
        const auto file = after(linked(linked(location, "scope: "), "file: "), "filename: \"", "\"");
        if (file.empty()) continue;
        const auto digits = after(location, "line: ", ",");
        int number = 0;
        std::from_chars(digits.begin(), digits.end(), number);
        // Kernels with `1.0f / n` pass on hardware: an operator's own conversions escape the real check.
        if (rule->is_broken_by == casts_unsigned && is_operand(std::span(lines).subspan(index)) &&
            contains(warnings, fmt::format("{}:{}:", file, number)))
            continue;
        findings.push_back(
            {.file = std::string(file), .line = number, .rule = rule->name, .message = rule->message});
    }
    return findings;
}

}  // namespace evokernel

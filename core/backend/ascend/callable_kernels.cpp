#include "core/backend/ascend/callable_kernels.h"

#include <algorithm>
#include <set>

#include "core/backend/ascend/declarations.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/file_scope.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

bool is_host_code(const Declaration& declaration) {
    const auto name = function_name(declaration.head);
    const bool is_entry =
        (name == "run" || name == "workspace_bytes" || name == "prepare" || name == "prepared_bytes") &&
        !has(declaration.head, "__aicore__");
    return is_entry || !std::ranges::search_n(declaration.whole, 3, "<", {}, &Token::text).empty();
}

/// A part's own functions, and what uses those that `known` holds. It joins them.
bool serves_parts(const Declaration& declaration, std::set<std::string>& known) {
    const auto name = function_name(declaration.head);
    const auto& type = declaration.head.front().text;
    const bool is_own = (type == "void" || type == "size_t") && is_part_function(name);
    const auto is_known = [&](const Token& token) { return known.contains(token.text); };
    if (type == "using" && has(declaration.head, "namespace")) return false;
    if (has(declaration.head, "__aicore__") || (!is_own && std::ranges::none_of(declaration.whole, is_known)))
        return false;
    const auto value = std::ranges::find(declaration.head, "=", &Token::text);
    const bool is_variable = value != declaration.head.end() && value != declaration.head.begin();
    known.insert(is_variable ? value[-1].text : name);
    return true;
}

/// What a kernel's qualifiers and calls imply, where it does not declare its type.
std::string implied_type(const Declaration& kernel, bool is_cube_only) {
    for (std::size_t at = 0; at < kernel.head.size(); ++at) {
        if (auto type = type_qualified(kernel.head.subspan(at)); !type.empty()) return type;
    }
    if (!has(kernel.whole, "REGIST_MATMUL_OBJ")) return "KERNEL_TYPE_AIV_ONLY";
    return is_cube_only ? "KERNEL_TYPE_AIC_ONLY" : "KERNEL_TYPE_MIX_AIC_1_2";
}

/// Copies a text from start to end, less what is replaced on the way.
class Rewriter {
public:
    explicit Rewriter(const std::string& source) : source_(source) {}

    /// The space after `last` goes too.
    void replace(const Token& first, const Token& last, std::string_view with = "") {
        if (first.offset > copied_) text_.append(source_, copied_, first.offset - copied_);
        text_ += with;
        copied_ = std::min(source_.find_first_not_of(" \t\n", end_of(last)), source_.size());
    }

    /// With the comment above it.
    void remove(const Declaration& declaration) {
        replace(declaration.whole.front(), declaration.whole.back());
        for (auto line = last_line(); trim(line).starts_with("//"); line = last_line())
            text_.resize(text_.size() - line.size());
    }

    std::string finish() const { return std::string(trim(text_ + source_.substr(copied_))); }

private:
    std::string_view last_line() const {
        return text_.size() < 2 ? ""
                                : std::string_view(text_).substr(text_.rfind('\n', text_.size() - 2) + 1);
    }

    const std::string& source_;
    std::string text_;
    std::size_t copied_ = 0;
};

/// Returns the type that the kernel declares, if it declares one.
std::string make_callable(const Declaration& kernel, Rewriter& rewriter) {
    const auto tokens = kernel.whole;
    std::string type;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const auto& token = tokens[at];
        const auto& word = token.text;
        if (word == "KERNEL_TASK_TYPE_DEFAULT" && at + 4 < tokens.size()) {
            type = tokens[at + 2].text;
            rewriter.replace(token, tokens[at + 4]);
        }
        if (at >= kernel.head.size()) continue;
        if (word == "__global__") rewriter.replace(token, token, "__aicore__ inline ");
        if (word == "extern" && tokens[at + 1].kind == Token::Kind::Literal)
            rewriter.replace(token, tokens[at + 1]);
        if (word == "__mix__") rewriter.replace(token, tokens[closing(tokens, at + 1, ")")]);
        if (word == "__aicore__" || word == "inline" || word == "__vector__" || word == "__cube__" ||
            word == "__kfc_workspace__")
            rewriter.replace(token, token);
    }
    return type;
}

}  // namespace

CallableKernels::CallableKernels(const std::string& written) {
    // The operator has a system workspace of its own, but the kernel's data stays where it was.
    const auto native =
        open_marked_kernels(written, [](const std::string& name) { return name + " += 16 << 20;"; });
    const auto tokens = without_directives(tokenise(native));
    Rewriter rewriter(native);
    std::set<std::string> host_names;
    std::set<std::string> typed;
    for (const auto& declaration : declarations_in(tokens)) {
        if (has(declaration.head, "__global__")) {
            const auto declared = make_callable(declaration, rewriter);
            const auto name = function_name(declaration.head);
            const auto& type = kernel_types[name] =
                declared.empty() ? implied_type(declaration, contains(native, "ASCENDC_CUBE_ONLY"))
                                 : declared;
            const auto says = [&](const char* word) { return has(declaration.head, word); };
            if (!declared.empty() || says("__vector__") || says("__cube__") || says("__mix__") ||
                type == "KERNEL_TYPE_MIX_AIC_1_2")
                typed.insert(name);
            untyped.emplace(name, declaration.head.front().line);
        } else if (serves_parts(declaration, host_names) || is_host_code(declaration)) {
            rewriter.remove(declaration);
        }
    }
    for (const auto& name : typed) untyped.erase(name);
    source = rewriter.finish();
}

}  // namespace evokernel

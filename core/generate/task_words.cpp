#include "core/generate/task_words.h"

#include <set>

#include "core/backend/language/language.h"
#include "core/backend/target.h"
#include "core/base/text.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostNames = 24;
constexpr std::size_t kShortestName = 3;
constexpr std::size_t kProseBytes = 700;

constexpr std::string_view kCommonNames =
    "import from torch functional class model module def init super self forward return get inputs input "
    "randn rand tensor none true false for range else elif not and with float int bool size shape dim dtype "
    "device batch math out output result parameter view reshape contiguous keepdim zeros ones empty like";

std::vector<std::string> traits_of(const Problem& problem) {
    try {
        return compiler_for(problem, find_target(problem.target).hardware).traits();
    } catch (const compiler::Unsupported&) {
        return {};
    }
}

std::vector<std::string> operators_of(const Problem& problem) {
    return problem.graph ? problem.graph->operators() : problem.traced_operators;
}

void add_narrow_types(const Problem& problem, std::vector<std::string>& words) {
    for (const auto type : {DType::Float16, DType::BFloat16}) {
        if (std::ranges::count(problem.inputs, type, &TensorSpec::dtype) > 0)
            words.emplace_back(name_of(type));
    }
}

struct CodeAndProse {
    std::string code;
    std::string prose;
};

/// A quote or a hash inside another string may mislead it, which costs a query a few words.
CodeAndProse taken_apart(const TaskSource& task) {
    auto text = task.text;
    for (const auto& [path, module] : task.modules) text += "\n" + module;
    CodeAndProse parts;
    for (std::size_t at = 0; at < text.size();) {
        const auto mark = text[at] == '#' ? "#" : text.substr(at, 3);
        if (mark != "#" && mark != R"(""")" && mark != "'''") {
            parts.code += text[at++];
            continue;
        }
        const auto start = at + mark.size();
        const auto end = std::min(text.find(mark == "#" ? "\n" : mark, start), text.size());
        parts.prose += text.substr(start, end - start) + " ";
        at = end + (mark == "#" ? 0 : mark.size());
    }
    return parts;
}

}  // namespace

std::vector<std::string> tags_of(const Problem& problem) {
    auto tags = traits_of(problem);
    std::ranges::copy(operators_of(problem), std::back_inserter(tags));
    add_narrow_types(problem, tags);
    return tags;
}

std::vector<std::string> names_in(const Problem& problem) {
    const auto common = split(kCommonNames, ' ');
    std::set<std::string> seen(common.begin(), common.end());
    std::vector<std::string> names;
    const auto text = problem.task.name + " " + taken_apart(problem.task).code;
    for (auto& word : words_in(replace_all(text, "_", " "))) {
        const bool is_number = word.find_first_not_of("0123456789") == std::string::npos;
        if (word.size() >= kShortestName && !is_number && names.size() < kMostNames &&
            seen.insert(word).second)
            names.push_back(std::move(word));
    }
    return names;
}

std::string prose_in(const Problem& problem) {
    std::string prose;
    const auto whole = replace_all(taken_apart(problem.task).prose, "\n", " ");
    for (const auto word : split(whole, ' ')) {
        if (!word.empty() && prose.size() + word.size() < kProseBytes) prose.append(word).append(" ");
    }
    return std::string(trim(prose));
}

std::vector<std::string> needs_of(const Problem& problem, std::vector<std::string> operators) {
    if (operators.empty()) operators = operators_of(problem);
    std::set<std::string> needs;
    bool has_vector_work = false;
    for (auto& name : operators) {
        name.erase(name.find_last_not_of("0123456789") + 1);
        for (auto& word : words_in(replace_all(name, "_", " "))) needs.insert(std::move(word));
        const auto is_any_of = [&](std::string_view names) {
            return std::ranges::count(split(names, ' '), name) > 0;
        };
        if (contains(name, "conv")) needs.insert("convolution");
        if (is_any_of("mm bmm addmm baddbmm linear matmul") || contains(name, "conv"))
            needs.insert("matmul");
        else if (!is_any_of("view permute expand clone slice select squeeze unsqueeze alias"))
            has_vector_work = true;
    }
    if (needs.contains("matmul") && needs.contains("softmax")) needs.insert("attention");
    if (needs.contains("attention")) needs.insert({"matmul", "softmax"});
    if (needs.contains("matmul") && has_vector_work) needs.insert("fusion");
    std::vector<std::string> words(needs.begin(), needs.end());
    add_narrow_types(problem, words);
    return words;
}

}  // namespace evokernel

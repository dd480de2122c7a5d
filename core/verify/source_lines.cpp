#include "core/verify/source_lines.h"

#include "core/backend/piecewise_build.h"
#include "core/base/mapped.h"
#include "core/base/paths.h"
#include "core/domain/parted_source.h"

namespace evokernel {
namespace {

// It comes with the compiler's linker.
constexpr auto kLineFinder = "/usr/bin/addr2line";
constexpr Seconds kTimeLimit{20};
/// Few enough that a Process keeps all that is printed for them.
constexpr std::size_t kBatch = 400;

}  // namespace

CodeSite read_site(std::string_view text) {
    return mapped(split(text, ','), [](auto offset) -> std::uint64_t {
        return std::strtoull(std::string(offset).c_str(), nullptr, 10);
    });
}

int first_helper_line(std::string_view source) {
    if (!PartedSource::read(source)) return INT_MAX;
    const auto sections = sections_of(source);
    const auto helper = std::ranges::find(sections, SourceSection::Kind::Helper, &SourceSection::kind);
    return helper == sections.end() ? INT_MAX : helper->first_line;
}

CallStack SourceLines::stack_at(const CodeSite& site) const {
    CallStack stack;
    for (const auto offset : site) {
        if (const auto found = known_.find(offset); found != known_.end())
            stack.insert(stack.end(), found->second.begin(), found->second.end());
    }
    const auto repeats = std::ranges::unique(stack);
    stack.erase(repeats.begin(), repeats.end());
    return stack;
}

SourceLine SourceLines::own_line(const CallStack& stack) const {
    const auto own =
        std::ranges::find_if(stack, [&](const auto& each) { return each.line < first_helper_line_; });
    return own != stack.end() ? *own : stack.empty() ? SourceLine{} : stack.front();
}

void SourceLines::resolve(const std::set<std::uint64_t>& offsets) {
    std::vector<std::uint64_t> batch;
    for (const auto offset : offsets) {
        if (offset != 0 && known_.try_emplace(offset).second) batch.push_back(offset);
        if (batch.size() == kBatch) resolve_batch(std::exchange(batch, {}));
    }
    if (!batch.empty()) resolve_batch(batch);
}

void SourceLines::resolve_batch(const std::vector<std::uint64_t>& offsets) {
    std::vector<std::string> arguments{kLineFinder, "--addresses", "--inlines", "--exe", library_};
    for (const auto offset : offsets) arguments.push_back(fmt::format("{:#x}", offset));
    auto finder = sandbox_.start({.command = {arguments}, .readable = {library_}}, stop_);
    finder.wait(kTimeLimit);

    // Each address is followed by its "file:line", and then by that of each call that it was inlined into.
    const auto ours = paths::shared("emulator").string();
    const auto starts = section_starts(library_);
    std::vector<SourceLine>* chain = nullptr;
    for (const auto text : split(finder.output(), '\n')) {
        const std::string line(text.substr(0, text.find(" (discriminator")));
        const auto colon = line.rfind(':');
        if (line.starts_with("0x") && colon == std::string::npos) {
            chain = &known_[std::strtoull(line.c_str(), nullptr, 16)];
        } else if (chain != nullptr && colon != std::string::npos && !line.starts_with(ours) &&
                   !line.starts_with("/usr/")) {
            SourceLine found{fs::path(line.substr(0, colon)).filename(), std::atoi(line.c_str() + colon + 1)};
            if (found.line == 0) continue;
            if (const auto start = starts.find(found.file); start != starts.end())
                found = {start->second.file, start->second.line + found.line - 1};
            if (!chain->empty()) callers_[chain->back().place()].insert(found.place());
            chain->push_back(std::move(found));
        }
    }
}

SourceLine SourceLines::at(std::uint64_t offset) const {
    const auto found = known_.find(offset);
    return found == known_.end() || found->second.empty() ? SourceLine{} : found->second.front();
}

SourceLine SourceLines::payer_of(std::uint64_t offset) const {
    const auto found = known_.find(offset);
    if (found == known_.end() || found->second.empty()) return {};
    const auto& chain = found->second;
    std::size_t depth = 0;
    while (depth + 1 < chain.size() && callers_.at(chain[depth].place()).size() > 1) ++depth;
    return chain[depth];
}

}  // namespace evokernel

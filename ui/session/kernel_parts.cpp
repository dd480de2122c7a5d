#include "ui/session/kernel_parts.h"

#include "ui/session/session.h"

namespace evokernel::ui {

std::pair<int, int> lines_of_part(std::string_view source, std::string_view part) {
    const auto start =
        part.empty() ? std::string_view::npos : source.find(fmt::format("\n//// PART {}:", part));
    if (start == std::string_view::npos) return {};
    const auto lines_in = [](std::string_view text) {
        return static_cast<int>(std::ranges::count(text, '\n'));
    };
    const int before = lines_in(source.substr(0, start)) + 1;
    return {before + 1, before + lines_in(source.substr(start, source.find("\n//// ", start + 1) - start))};
}

KernelParts::KernelParts(Session& session) : session_(session) {
    session.on<Selected>(this, [this] {
        const int problem = session_.selection.place().problem;
        if (std::exchange(problem_, problem) != problem) selected_.clear();
        read_ = {};
        commit_.clear();
        is_read_ = false;
    });
}

bool KernelParts::are_read() {
    const auto* attempt = session_.selection.attempt();
    if (attempt == nullptr || !attempt->candidate.schedule) return true;
    if (std::exchange(commit_, attempt->commit) == attempt->commit) return is_read_;
    session_.ask(requests::Parts{session_.selection.problem()->problem, *attempt}, this,
                 [this, commit = commit_](requests::Parts& read) {
                     if (commit != commit_) return;
                     read_ = std::move(read);
                     is_read_ = true;
                     session_.publish(PartsRead{});
                 });
    return false;
}

const KernelParts::Shown* KernelParts::selected() const {
    const auto found = std::ranges::find(read_.parts, selected_, &Part::name);
    return found == read_.parts.end() ? nullptr : &*found;
}

void KernelParts::select(const std::string& part) {
    selected_ = part;
    session_.selection.set_following(false);
    session_.publish(PartSelected{});
}

}  // namespace evokernel::ui

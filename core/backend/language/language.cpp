#include "core/backend/language/language.h"

#include <algorithm>
#include <deque>

#include "core/backend/backends.h"

namespace evokernel {
namespace {

std::deque<Language>& all_languages() {
    static auto languages = [] {
        std::deque<Language> all;
        for (const auto make : kLanguages) all.push_back(make());
        return all;
    }();
    return languages;
}

}  // namespace

const Language& language_of(const Target& target) {
    const auto found = std::ranges::find(all_languages(), target.extension, &Language::extension);
    if (found == all_languages().end()) throw EnvironmentError("the target {} has no language", target.name);
    return *found;
}

void add_language(Language language) { all_languages().push_back(std::move(language)); }

const Language& language_with_projects() {
    return *std::ranges::find_if(all_languages(),
                                 [](const Language& each) { return each.projects.has_value(); });
}

compiler::Compiler compiler_for(const Problem& problem) {
    return compiler_for(problem, hardware_for(problem));
}

compiler::Compiler compiler_for(const Problem& problem, const Hardware& hardware) {
    return {problem, hardware, *language_of(find_target(problem.target)).dialect};
}

Candidate candidate_at(const Problem& problem, const Candidate& candidate) {
    if (!candidate.schedule) return candidate;
    const auto compiler = compiler_for(problem);
    auto anew = compiler.candidate_for(compiler.adapted(*candidate.schedule));
    anew.summary = candidate.summary;
    return anew;
}

Source read_candidate(const fs::path& path) {
    if (auto project = project_format().read(path)) return *std::move(project);
    return Source::from_text(read_text_file(path));
}

Source read_candidate_for(const std::string& target, const fs::path& path) {
    auto source = read_candidate(path);
    const auto& language = language_with_projects();
    if ((fs::weakly_canonical(path).extension() == language.extension || source.project() != nullptr) &&
        find_target(target).extension != language.extension) {
        throw InputError("{} is {}, and the target is {}; choose another with --target", path.string(),
                         language.name, target);
    }
    return source;
}

bool is_written_for(const Target& target, const fs::path& path, const Source& source) {
    for (const auto& language : all_languages()) {
        const bool is_its_project = source.project() != nullptr && language.projects.has_value();
        if (is_its_project || (!language.telltale.empty() && contains(source.text(), language.telltale)))
            return language.extension == target.extension;
    }
    const bool is_named =
        std::ranges::count(all_languages(), path.extension().string(), &Language::extension) > 0;
    return target.extension == (is_named ? path.extension().string() : ".cpp");
}

}  // namespace evokernel

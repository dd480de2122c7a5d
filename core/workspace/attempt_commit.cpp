#include "core/workspace/attempt_commit.h"

#include <nlohmann/json.hpp>

#include "core/domain/json.h"
#include "core/domain/source.h"
#include "core/workspace/migrations.h"

namespace evokernel {
namespace {

/// An operator project's files go under project/, unless git cannot hold them; then it stays one text.
History::Files candidate_files(const History& history, std::string_view candidate_file,
                               const Source& source) {
    History::Files files;
    for (const auto& [path, text] : source.project() != nullptr ? source.project()->files() : ProjectFiles())
        files["project/" + path] = text;
    if (files.empty() || !history.can_hold(files)) return {{std::string(candidate_file), source.text()}};
    return files;
}

std::string round_file(std::size_t number, std::string_view side) {
    return fmt::format("dialogue/{:02}-{}.md", number, side);
}

History::Files files_of(const Problem& problem, Attempt attempt) {
    History::Files files{{"task.py", problem.task.text},
                         {"verdict.json", to_json_text(attempt.verdict, 2) + "\n"}};
    // What has a file of its own is left out of attempt.json.
    attempt.candidate.source = {};
    if (attempt.dialogue) {
        files["prompt.md"] = std::exchange(attempt.dialogue->prompt, "");
        files["reply.md"] = std::exchange(attempt.dialogue->reply, "");
        for (std::size_t number = 1; auto& round : attempt.dialogue->rounds) {
            files[round_file(number, "reply")] = std::exchange(round.reply, "");
            files[round_file(number++, "results")] = std::exchange(round.results, "");
        }
    }
    for (const auto& [path, text] : problem.task.modules) files["modules/" + path] = text;
    files["problem.json"] = to_json_text(problem, 2) + "\n";
    files["attempt.json"] = to_json_text(attempt, 2) + "\n";
    return files;
}

std::string commit_message(const Problem& problem, const Attempt& attempt) {
    const auto& latency = attempt.verdict.latency;
    const auto result =
        latency && !latency->is_disturbed
            ? fmt::format("{} {}", format_duration(latency->microseconds), name_of(latency->kind))
            : std::string(name_of(attempt.verdict.outcome()));
    return fmt::format("{} #{}: {} ({})\n", problem.label(), attempt.number, attempt.candidate.summary,
                       result);
}

std::string learned_text(std::int64_t sequence, const Attempt& attempt, const MemoryChange& learned,
                         const std::string& stands_for) {
    Json file{{"sequence", sequence}, {"items", Json::array()}, {"sealed", true}};
    if (!stands_for.empty()) file["stands_for"] = stands_for;
    const auto add = [&](const MemoryItem& item, const std::string& into) {
        auto& entry = file["items"].emplace_back(Json{{"item", encode(item)}});
        if (!into.empty()) entry["merged_into"] = into;
        // A trace's code is the kernel beside it.
        if (item.code == attempt.candidate.source.text()) entry["item"].erase("code");
    };
    for (const auto& item : learned.added) add(item, "");
    for (const auto& [into, item] : learned.merged) add(item, into);
    return dump(file, 2) + "\n";
}

void read_learned(const Json& file, AttemptCommit& found) {
    found.sequence = file.at("sequence");
    for (const auto& entry : file.at("items")) {
        auto item = decode<MemoryItem>(entry.at("item"));
        if (!entry["item"].contains("code")) item.code = found.attempt.candidate.source.text();
        if (entry.contains("merged_into"))
            found.learned.merged.push_back({entry["merged_into"], std::move(item)});
        else
            found.learned.added.push_back(std::move(item));
    }
}

/// A commit cannot hold its own hash.
void sign(const std::string& commit, Attempt& attempt, MemoryChange& learned) {
    attempt.commit = commit;
    for (auto& item : learned.added) item.origin = commit;
    for (auto& merge : learned.merged) merge.item.origin = commit;
    for (const auto& update : attempt.updates) learned.updates.push_back({commit, update});
}

std::string write_commit(const History& history, const Problem& problem, std::string_view candidate_file,
                         const Attempt& attempt, std::string learned) {
    auto files = files_of(problem, attempt);
    files.merge(candidate_files(history, candidate_file, attempt.candidate.source));
    files["learned.json"] = std::move(learned);
    return history.commit(files, printable(commit_message(problem, attempt)), attempt.author.name,
                          commit_holding(history, attempt.parent));
}

bool is_of_kernel(const std::string& path) {
    return path.starts_with("kernel.") || path.starts_with("project/");
}

}  // namespace

Source source_in(const History::Files& files) {
    constexpr std::string_view kProject = "project/";
    ProjectFiles project;
    for (const auto& [path, text] : files) {
        if (path.starts_with("kernel.")) return Source::from_text(text);
        if (path.starts_with(kProject)) project[path.substr(kProject.size())] = text;
    }
    return project.empty() ? Source() : OperatorProject(project);
}

std::optional<AttemptCommit> AttemptCommit::read(const History& history, const std::string& commit) try {
    const auto header = history.header(commit);
    if (!header || !header->is_ours) return std::nullopt;
    auto [files, lost] = history.tree(commit);
    if (std::ranges::any_of(lost, is_of_kernel)) return std::nullopt;
    AttemptCommit found{.attempt = from_json_text<Attempt>(files["attempt.json"]),
                        .seconds = header->seconds,
                        .lost = std::move(lost)};
    const auto learned = files.contains("learned.json") ? parse_input(files["learned.json"]) : Json::object();
    if (!header->is_sealed && !is_attempt_without_seal(*header, found.attempt, learned)) return std::nullopt;
    if (files.contains("problem.json")) found.problem = from_json_text<Problem>(files["problem.json"]);
    found.attempt.candidate.source = source_in(files);
    if (auto& dialogue = found.attempt.dialogue) {
        dialogue->prompt = files["prompt.md"];
        dialogue->reply = files["reply.md"];
        for (std::size_t number = 1; auto& round : dialogue->rounds) {
            round = {files[round_file(number, "reply")], files[round_file(number, "results")]};
            ++number;
        }
    }
    if (!learned.empty()) read_learned(learned, found);
    sign(learned.value("stands_for", commit), found.attempt, found.learned);
    return found;
} catch (const Json::exception&) {
    return std::nullopt;
}

void commit_attempt(const History& history, const Problem& problem, std::string_view candidate_file,
                    std::int64_t sequence, Attempt& attempt, MemoryChange& learned) {
    sign(
        write_commit(history, problem, candidate_file, attempt, learned_text(sequence, attempt, learned, "")),
        attempt, learned);
}

std::string commit_again(const History& history, const Problem& problem, std::string_view candidate_file,
                         std::int64_t sequence, const Attempt& attempt) {
    return write_commit(history, problem, candidate_file, attempt,
                        learned_text(sequence, attempt, {}, attempt.commit));
}

void store_files(const History& history, const Problem& problem, Attempt attempt) {
    attempt.commit.clear();
    auto files = files_of(problem, attempt);
    files.merge(candidate_files(history, "kernel", attempt.candidate.source));
    for (const auto& [path, text] : files) history.store(text);
}

std::string commit_holding(const History& history, const std::string& attempt) {
    if (attempt.empty()) return "";
    const auto kept = history.ref(kKeptAttempts + attempt);
    const auto& commit = kept.empty() ? attempt : kept;
    return history.has(commit) ? commit : "";
}

std::string branches_of(const Problem& problem) {
    return fmt::format("{}-{}-{}/", identifier_from(problem.task.name).substr(0, 80), problem.target,
                       problem.id.substr(0, 8));
}

}  // namespace evokernel

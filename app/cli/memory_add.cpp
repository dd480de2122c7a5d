#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/language.h"
#include "core/domain/source.h"
#include "core/memory/documents.h"
#include "core/memory/user_files.h"
#include "core/records/memory_files.h"
#include "core/service/engine.h"

namespace evokernel::cli {
namespace {

struct AddFlags {
    std::vector<std::string> paths;
    std::string note;
    MemoryItem pattern{.kind = ItemKind::Practice, .origin = "user"};
    bool as_documents = false;
};

/// What became of one note, document or pair.
struct Addition {
    std::string source;
    std::string status;  ///< "added", "known", "failed" or "skipped"
    std::string message;
    std::vector<std::string> items;
    std::string commit;
};

/// A file that was named must be readable before anything is stored. One that a folder held is only reported.
std::vector<Document> read_documents(const AddFlags& flags, const MemoryItem& pattern,
                                     const std::vector<fs::path>& files, std::vector<Addition>& results) {
    std::vector<Document> documents;
    if (!flags.note.empty()) documents.push_back({"the note", read_note(flags.note, pattern)});
    for (const auto& file : files) {
        try {
            documents.push_back({file, read_document(file, pattern)});
        } catch (const Error& error) {
            if (std::ranges::count(flags.paths, file.string()) > 0) throw InputError("{}", error.what());
            results.push_back({file, "failed", replace_all(error.what(), file.string() + ": ", "")});
        }
    }
    return documents;
}

/// Without --target, a kernel's own text says what it is for.
std::string target_of(const fs::path& kernel, const Source& source, const Arguments& arguments,
                      const std::string& usual) {
    auto targets = arguments.targets;
    if (targets.empty()) {
        targets = target_names();
        targets.insert(targets.begin(), usual);
    }
    for (const auto& target : targets) {
        if (is_written_for(find_target(target), kernel, source)) return target;
    }
    throw InputError("it is not a kernel for {}",
                     arguments.targets.empty() ? "any target" : join(targets, " or "));
}

Addition verify_pair(const UserFiles::Pair& pair, const Arguments& arguments, Engine& engine) {
    const auto source = read_candidate(pair.kernel);
    const auto target =
        target_of(pair.kernel, source, arguments, engine.records().workspace().settings().target);
    const auto& record = engine.load(pair.task, arguments.options_for(target));
    const auto earlier = std::ranges::find_if(record.attempts, [&](const Attempt& each) {
        return each.candidate.source == source && each.verdict.settings == arguments.engine.check &&
               each.verdict.outcome() != Outcome::Undecided;
    });
    const bool is_known = earlier != record.attempts.end();
    const auto& attempt = is_known ? *earlier
                                   : engine.verify_edit(record.problem.id, {source}, "",
                                                        "From " + pair.kernel.filename().string());
    if (!attempt.verdict.feasible()) {
        return {pair.kernel,
                "failed",
                fmt::format("{}: {}", name_of(attempt.verdict.outcome()),
                            abridge(attempt.verdict.feedback(), 1000)),
                {},
                attempt.commit};
    }
    Addition result{pair.kernel,
                    is_known ? "known" : "added",
                    fmt::format("feasible for {}", record.problem.label()),
                    {},
                    attempt.commit};
    for (const auto& item : engine.records().memory().items()) {
        if (item.origin == attempt.commit) result.items.push_back(item.id);
    }
    return result;
}

void verify_pairs(const Arguments& arguments, const std::vector<UserFiles::Pair>& pairs,
                  std::vector<Addition>& results) {
    Progress progress;
    Engine engine(arguments.engine, [&](const Event& event) { progress.follow(event); }, arguments.stop);
    for (const auto& pair : pairs) {
        try {
            results.push_back(verify_pair(pair, arguments, engine));
        } catch (const InputError& error) {
            results.push_back({pair.kernel, "failed", error.what()});
        }
    }
}

void print_results(const std::vector<Addition>& results, bool as_json) {
    auto list = Json::array();
    for (const auto& result : results) {
        list.push_back({{"source", result.source},
                        {"status", result.status},
                        {"message", result.message},
                        {"items", result.items},
                        {"commit", or_null(result.commit)}});
        if (!as_json)
            print_line(fmt::format("{:<9}{}: {}", result.status, result.source,
                                   replace_all(result.message, "\n", "\n           ")));
    }
    if (as_json) print_json({{"results", list}});
}

ExitStatus memory_add(const Arguments& arguments, const AddFlags& flags) {
    if (flags.paths.empty() && flags.note.empty()) throw InputError("give a file, a folder or --note TEXT");
    const auto files = UserFiles::find(flags.paths, !flags.as_documents);
    if (flags.note.empty() && files.documents.empty() && files.pairs.empty())
        throw InputError("{}: there is no Markdown, text, HTML or source in it", join(flags.paths, ", "));
    auto pattern = flags.pattern;
    pattern.targets = arguments.targets.empty() ? target_names() : arguments.targets;

    std::vector<Addition> results;
    const auto documents = read_documents(flags, pattern, files.documents, results);
    const auto borrowed = borrow_workspace(arguments);
    if (!documents.empty()) {
        Records records(arguments.engine.workspace, Workspace::Access::Write);
        for (const auto& [source, is_new, message, items] : store_documents(records, documents))
            results.push_back({source, is_new ? "added" : "known", message, items});
    }
    if (!files.pairs.empty()) verify_pairs(arguments, files.pairs, results);
    for (const auto& [file, reason] : files.skipped) results.push_back({file, "skipped", reason});
    print_results(results, arguments.json);
    return std::ranges::count(results, "failed", &Addition::status) > 0 ? ExitStatus::Negative
                                                                        : ExitStatus::Done;
}

}  // namespace

void declare_memory_add(Command& memory) {
    const auto flags = std::make_shared<AddFlags>();
    const auto set_kind = [flags](const std::string& name) {
        flags->pattern.kind = parse_name<ItemKind>(name);
    };
    memory.add("add", "Add a note, documents, or task and kernel pairs", memory_add, flags)
        .list("PATH", "", flags->paths, "Documents, or folders of documents or of pairs")
        .text("--note", "TEXT", flags->note, "A note of your own")
        .text("--title", "TEXT", flags->pattern.title, "Instead of a note's first line, or a file's name")
        .list("--tag", "WORD", flags->pattern.tags, "An operator or a bottleneck that it suits")
        .choice("--kind", {"practice", "experience", "api"}, set_kind,
                "What a note or document is (default: practice)")
        .flag("--as-documents", flags->as_documents, "Take tasks and kernels as text, without verifying them")
        .problem_flags()
        .check_flags();
}

}  // namespace evokernel::cli

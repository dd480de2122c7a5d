// Opening, searching and adding to a large workspace.
//   fill FOLDER ITEMS ATTEMPTS    makes one, with a history of as many branches and packs as a real one has
//   measure FOLDER                prints a row of wall-clock times, and adds 500 attempts

#include <sys/resource.h>

#include <numeric>

#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/memory/retrieval.h"
#include "core/records/records.h"
#include "core/workspace/attempt_commit.h"
#include "core/workspace/database.h"
#include "core/workspace/history_upkeep.h"
#include "tests/support/large_workspace.h"
#include "tests/support/random_words.h"

namespace evokernel::testing {
namespace {

void fill_history(const fs::path& folder, std::size_t attempts) {
    const auto pack_every = static_cast<std::size_t>(Settings{}.pack_every);
    std::string stream;
    for (std::size_t i = 1; i <= attempts; ++i) {
        stream += fmt::format(
            "commit refs/heads/filler\nmark :{0}\ncommitter a <a> {0} +0000\ndata 0\n"
            "M 644 inline kernel.asc\ndata <<.\n{0}\n.\n\n{1}",
            i, i % pack_every == 0 ? "checkpoint\n\n" : "");
    }
    write_file(folder / "stream", stream);
    Process git({{"/bin/sh", "-c",
                  "git -C history.git -c fastimport.unpackLimit=0 fast-import --quiet "
                  "--export-marks=../marks < stream"},
                 {"PATH=/usr/bin:/bin"},
                 folder},
                {});
    if (git.wait(Seconds(600)) != 0) throw EnvironmentError("{}", git.output());
    const auto marks = read_file(folder / "marks");
    const auto lines = split(marks, '\n');
    std::map<std::string, std::string_view> commits;
    std::size_t index = 0;
    Database(folder / "workspace.db")
        .execute("SELECT git_commit FROM attempts ORDER BY sequence", {}, [&](const Database::Row& row) {
            const auto branches = "refs/heads/" + branches_of(made_up_problem(index / kAttemptsPerProblem));
            const auto commit = lines.at(index).substr(lines.at(index).find(' ') + 1);
            for (const auto& ref : {branches + std::to_string(index % kAttemptsPerProblem + 1),
                                    branches + "best", kKeptAttempts + std::string(row.text(0))})
                commits[ref] = commit;
            ++index;
        });
    std::string refs;
    for (const auto& [ref, commit] : commits) refs += fmt::format("{} {}\n", commit, ref);
    write_file(folder / "history.git/packed-refs", refs);
    pack_history(History(folder / "history.git"));
}

template <class Work>
double microseconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return 1e6 * Seconds(std::chrono::steady_clock::now() - start).count();
}

std::string peak_memory() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return format_bytes(usage.ru_maxrss * 1024);
}

std::string time_retrievals(const Memory& memory, int words, Random& random) {
    std::vector<double> times;
    while (times.size() < 22) {
        const Query query{
            .tags = {random_words(1, random), random_words(3, random)},
            .target = "ascend-emu",
            .quotas = {{{ItemKind::Trace}, 2}, {{ItemKind::Experience}, 2}, {{ItemKind::Practice}, 2}},
            .objection = [](const MemoryItem&) { return std::nullopt; },
            .text = random_words(words, random)};
        times.push_back(microseconds_of([&] { retrieve(memory, memory.now(), query, {}, random); }));
    }
    std::sort(times.begin() + 1, times.end());
    return fmt::format("{} (first {})", format_duration(times[11]), format_duration(times[0]));
}

/// As many attempts as there are between two packings, so that the mean has its share of one.
std::string time_recording(Records& records, Random& random) {
    std::vector<double> times;
    const auto count = static_cast<std::size_t>(records.workspace().settings().pack_every);
    for (auto index = records.memory().items().size() + 1000000; times.size() < count; ++index) {
        const auto& record = records.add(made_up_problem(index / kAttemptsPerProblem));
        auto attempt =
            made_up_attempt(record.problem, static_cast<int>(record.attempts.size()) + 1, 40, random);
        if (!record.attempts.empty()) attempt.parent = record.attempts.back().commit;
        auto item = made_up_item(index, random);
        if (item.kind == ItemKind::Trace) item.code = attempt.candidate.source.text();
        times.push_back(microseconds_of([&] { records.add(std::move(attempt), {std::move(item)}); }));
    }
    std::ranges::sort(times);
    return fmt::format("{} (99% {}, mean {}, longest {})", format_duration(times[count / 2]),
                       format_duration(times[count * 99 / 100]),
                       format_duration(std::reduce(times.begin(), times.end()) / static_cast<double>(count)),
                       format_duration(times.back()));
}

void measure(const fs::path& folder) {
    Random random(2);
    std::optional<Records> records;
    const auto show = [](std::string_view what, const std::string& figure) {
        fmt::print("{:<32}{}\n", what, figure);
    };
    show("Opening",
         format_duration(microseconds_of([&] { records.emplace(folder, Workspace::Access::Write); })));
    show("Retrieval by tags", time_retrievals(records->memory(), 0, random));
    show("Retrieval by tags and words", time_retrievals(records->memory(), 80, random));
    show("Recording an attempt", time_recording(*records, random));
    show("Peak memory", peak_memory());
    show("Listing every attempt", format_duration(microseconds_of([&] { records->attempt_outlines(); })));
    show("Peak memory with that list", peak_memory());
}

}  // namespace
}  // namespace evokernel::testing

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
    using namespace evokernel::testing;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    setenv("EVOKERNEL_EMBEDDER", "none", 1);
    if (words.size() == 4 && words[0] == "fill") {
        fill_database(words[1], std::stoul(words[2]), std::stoul(words[3]));
        fill_history(std::filesystem::absolute(words[1]), std::stoul(words[3]));
    } else if (words.size() == 2 && words[0] == "measure") {
        measure(words[1]);
    } else {
        fmt::print(stderr, "usage: fill FOLDER ITEMS ATTEMPTS | measure FOLDER\n");
        return 2;
    }
}

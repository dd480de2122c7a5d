// The processor time of a retrieval as memory grows. The items are random words, and the embedder gives
// random vectors at once, so the time of a real model's call for the query comes on top.

#include <sys/resource.h>

#include <ctime>

#include "core/base/hash.h"
#include "core/base/paths.h"
#include "core/memory/retrieval.h"
#include "tests/support/random_words.h"

namespace evokernel {
namespace {

using testing::random_words;

Embedder random_embedder(const EmbedderObserver&) {
    return {"random", [](const std::vector<std::string>& texts) {
                std::vector<Vector> vectors;
                for (const auto& text : texts) {
                    Random random(stable_hash(text));
                    for (auto& each : vectors.emplace_back(384))
                        each = static_cast<float>(random.uniform() - 0.5);
                }
                return vectors;
            }};
}

/// The first retrieval, which builds the indexes, and the median of the next 21.
std::string time_retrievals(const Memory& memory, int words, Random& random) {
    const auto moment = memory.now();
    std::vector<double> times;
    while (times.size() < 22) {
        const Query query{
            .tags = {random_words(1, random), random_words(3, random)},
            .target = "cpu",
            .quotas = {{{ItemKind::Trace}, 2}, {{ItemKind::Experience}, 2}, {{ItemKind::Practice}, 2}},
            .text = random_words(words, random)};
        const auto start = std::clock();
        retrieve(memory, moment, query, {}, random);
        times.push_back(1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    std::sort(times.begin() + 1, times.end());
    return fmt::format("{} (first {})", format_duration(times[11]), format_duration(times[0]));
}

void measure(std::size_t count) {
    Random random(1);
    Memory memory(random_embedder);
    for (std::size_t i = 0; i < count; ++i) {
        memory.add({.id = std::to_string(i),
                    .kind = static_cast<ItemKind>(1 + i % 3),
                    .targets = {"cpu"},
                    .title = random_words(6, random),
                    .text = random_words(50, random),
                    .tags = {random_words(1, random), random_words(3, random)}});
    }
    const auto by_tags = time_retrievals(memory, 0, random);
    const auto by_text = time_retrievals(memory, 80, random);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("| {} | {} | {} | {} |\n", count, by_tags, by_text, format_bytes(usage.ru_maxrss * 1024));
}

}  // namespace
}  // namespace evokernel

int main() {  // NOLINT(bugprone-exception-escape)
    const evokernel::TemporaryFolder cache(evokernel::paths::scratch());
    setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
    fmt::print("| Items | By tags | By tags and text | Peak memory |\n|---|---|---|---|\n");
    for (const std::size_t count : {10000, 100000}) evokernel::measure(count);
}

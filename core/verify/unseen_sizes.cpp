#include "core/verify/unseen_sizes.h"

#include <cmath>
#include <set>

#include "core/backend/tokens.h"
#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/domain/varying.h"

namespace evokernel {
namespace {

using Values = std::vector<std::int64_t>;

constexpr std::size_t kMostUnseen = 48;
constexpr std::int64_t kLargestCallsAllowed = 5;
constexpr std::int64_t kLeastAllowanceBytes = 64 << 20;
constexpr std::int64_t kRemainders = 8;
constexpr std::size_t kFreshCount = 4;

/// Each power of two is as likely as another.
std::int64_t between(std::int64_t least, std::int64_t greatest, Random& random) {
    const double ratio = static_cast<double>(greatest + 1) / static_cast<double>(least);
    return std::min(
        greatest, static_cast<std::int64_t>(static_cast<double>(least) * std::pow(ratio, random.uniform())));
}

Sizes anywhere(const Problem& problem, Random& random) {
    Sizes sizes;
    for (const auto& [name, values, weights] : problem.varying)
        sizes[name] = between(values.front(), values.back(), random);
    return sizes;
}

Values spread_over(const Values& listed, Random& random) {
    Values values{listed.back() - 1};
    for (std::int64_t step = 1; step <= kRemainders; ++step) values.push_back(listed.front() + step);
    for (std::size_t gap = 1; gap < listed.size(); ++gap) {
        const auto inside = [&] { return between(listed[gap - 1], listed[gap], random); };
        values.insert(values.end(), {inside() | 1, inside() / 2 * 2});
    }
    return values;
}

/// The numbers that something is compared with come first, and each before its neighbours.
Values named_in(std::string_view source) {
    const auto tokens = tokenise(source);
    const auto is_any = [&](std::size_t at, std::string_view symbols) {
        return at < tokens.size() && contains(symbols, tokens[at].text);
    };
    std::array<std::set<std::int64_t>, 2> numbers;
    for (std::size_t at = 2; at < tokens.size(); ++at) {
        if (tokens[at].kind != Token::Kind::Number || contains(tokens[at].text, ".")) continue;
        const bool is_compared = is_any(at - 1, "<>") || (is_any(at - 1, "=") && is_any(at - 2, "<>=!")) ||
                                 is_any(at + 1, "<>=!") || tokens[at - 1].text == "case";
        const auto number = std::strtoll(replace_all(tokens[at].text, "'", "").c_str(), nullptr, 0);
        if (number < INT64_MAX) numbers.at(is_compared ? 0 : 1).insert(number);
    }
    Values values;
    for (const auto& kind : numbers) {
        for (const int step : {0, 1, -1}) {
            for (const auto number : kind) values.push_back(number + step);
        }
    }
    return values;
}

/// Takes sizes in turn, for as long as they are new and can be afforded.
class Choice {
public:
    explicit Choice(const Problem& problem)
        : problem_(problem),
          listed_(listed_sizes(problem.varying)),
          allowance_(std::max(kLargestCallsAllowed * problem.bytes(), kLeastAllowanceBytes)) {}

    void offer(const VaryingSize& size, std::int64_t value) {
        if (chosen.size() == kMostUnseen || value < size.values.front() || value > size.values.back()) return;
        // The other sizes follow from this one, so that its trial is made once for all candidates.
        Random random(stable_hash(fmt::format("{} {} {}", problem_.id, size.name, value)));
        auto sizes = anywhere(problem_, random);
        sizes[size.name] = value;
        if (std::ranges::count(listed_, sizes) + std::ranges::count(chosen, sizes) > 0) return;
        const auto bytes = at_sizes(problem_, sizes).bytes();
        if (bytes > allowance_) return;
        allowance_ -= bytes;
        chosen.push_back(std::move(sizes));
    }

    std::vector<Sizes> chosen;

private:
    const Problem& problem_;
    std::vector<Sizes> listed_;
    std::int64_t allowance_;
};

}  // namespace

std::vector<Sizes> unseen_sizes(const Problem& problem, std::string_view source) {
    if (problem.varying.empty()) return {};
    Choice choice(problem);
    Random random(stable_hash(problem.id));
    for (const auto& size : problem.varying) {
        for (const auto value : spread_over(size.values, random)) choice.offer(size, value);
    }
    for (const auto value : named_in(source)) {
        for (const auto& size : problem.varying) choice.offer(size, value);
    }
    std::ranges::sort(choice.chosen);
    return choice.chosen;
}

std::vector<Sizes> fresh_sizes(const Problem& problem) {
    Random random(secret_seed());
    std::vector<Sizes> sizes(problem.varying.empty() ? 1 : kFreshCount);
    for (auto& each : sizes) each = anywhere(problem, random);
    return sizes;
}

}  // namespace evokernel

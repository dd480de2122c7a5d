#include "core/memory/api_lookup.h"

#include <set>

#include "core/base/spelling.h"
#include "core/base/text.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr float kCategoryBonus = 0.2F;
constexpr std::size_t kGuessesPerName = 2;

/// How compilers and linkers say that they do not know a name.
constexpr std::array kUnknownNamePhrases{"not declared",  "not been declared", "undeclared",
                                         "undefined",     "unknown",           "no member named",
                                         "not a member",  "does not name",     "no template named",
                                         "no type named", "declaration of"};

/// How far `known` is from what was written, if it is near enough to have been meant: a slip of a letter or
/// two, or a name with a part added, as VecAdd is to Add.
std::optional<std::size_t> miss_distance(std::string_view written, std::string_view known) {
    const auto distance = edit_distance(lower_case(written), lower_case(known));
    const bool is_slip = distance <= (written.size() < 6 ? 1 : 2);
    const bool has_it_as_part = known.size() >= 3 && (written.starts_with(known) || written.ends_with(known));
    return is_slip || has_it_as_part ? std::optional(distance) : std::nullopt;
}

/// The names that an item documents, without their scopes: AllocTensor for TQue::AllocTensor.
std::vector<std::string_view> plain_names(const MemoryItem& item) {
    std::vector<std::string_view> names;
    for (const auto& name : item.names) {
        if (const auto parts = identifiers_in(name); !parts.empty()) names.push_back(parts.back());
    }
    return names;
}

class Lookup {
public:
    Lookup(const Memory& memory, const Memory::Moment& moment, const ApiQuery& query)
        : query_(query),
          templates_(memory.match(moment,
                                  {query.target,
                                   {ItemKind::Api},
                                   [&](const MemoryItem& item) {
                                       return item.steering_for({query.task, query.target}) !=
                                              Steering::Banned;
                                   }},
                                  query.tags, query.text)) {
        for (const auto& match : templates_) {
            if (match.item->in_bundle && query.has_bundle) take(match, "in the target's bundle");
        }
        limit_ = entries_.size() + query.count;
        for (const auto& match : templates_) {
            if (match.item->steering_for({query.task, query.target}) == Steering::Pinned)
                take(match, "", Admission::Pinned);
        }
        std::ranges::sort(templates_, Match::ranks_above);
        for (const auto& match : templates_) {
            for (const auto name : plain_names(*match.item)) by_name_[name].push_back(match);
        }
    }

    /// The errors themselves count before the notes and the source lines around them.
    void by_diagnostics() {
        auto lines = split(query_.diagnostics, '\n');
        std::ranges::stable_partition(lines, [](auto line) { return contains(line, "error"); });
        for (const auto line : lines) {
            const auto names = identifiers_in(line);
            if (std::ranges::any_of(kUnknownNamePhrases,
                                    [&](auto phrase) { return contains(line, phrase); })) {
                // What follows a semicolon is the compiler's own guess.
                for (const auto name : quoted_identifiers_in(line.substr(0, line.find(';')))) guess_at(name);
            }
            for (const auto name : names) {
                if (const auto found = by_name_.find(name); found != by_name_.end()) {
                    for (const auto& match : found->second)
                        offer(match, fmt::format("the diagnostics name `{}`", name));
                }
            }
        }
    }

    /// The template for the narrowest need comes first.
    void by_needs() {
        std::multimap<std::size_t, std::pair<const Match*, std::string>, std::greater<>> wanted;
        for (const auto& match : templates_) {
            for (const auto& need : match.item->wanted_for) {
                const auto words = split(need, ' ');
                const auto is_needed = [&](auto word) { return std::ranges::count(query_.needs, word) > 0; };
                if (std::ranges::all_of(words, is_needed)) wanted.insert({words.size(), {&match, need}});
            }
        }
        for (const auto& [count, each] : wanted) offer(*each.first, "the work has " + each.second);
    }

    void by_code() {
        std::set<std::string_view> used;
        for (const auto line : split(query_.code, '\n')) {
            for (const auto name : identifiers_in(line.substr(0, line.find("//")))) used.insert(name);
        }
        for (const auto& match : templates_) {
            for (const auto name : plain_names(*match.item)) {
                if (used.contains(name)) offer(match, fmt::format("the code uses `{}`", name));
            }
        }
    }

    void by_meaning_and_category() {
        const auto tag_words = words_in(join(query_.tags, " "));
        const auto suits = [&](const Match& match) {
            const auto words = words_in(match.item->category);
            return std::ranges::find_first_of(words, tag_words) != words.end();
        };
        for (auto& match : templates_) match.similarity += suits(match) ? kCategoryBonus : 0;
        std::ranges::sort(templates_, Match::ranks_above);
        for (const auto& match : templates_) {
            if (match.similarity <= 0) break;
            if (!match.item->wanted_for.empty() && !query_.needs.empty()) continue;
            offer(match, suits(match) ? fmt::format("by meaning, and its category `{}`", match.item->category)
                                      : "by meaning");
        }
    }

    std::vector<PoolEntry> entries() && { return std::move(entries_); }

private:
    /// Offers the nearest names to one that does not exist, and the templates that speak of it.
    void guess_at(std::string_view unknown) {
        if (unknown.size() < 3 || by_name_.contains(unknown) || !guessed_.insert(unknown).second) return;
        std::vector<std::pair<std::size_t, std::string_view>> near;
        for (const auto& [known, matches] : by_name_) {
            if (const auto distance = miss_distance(unknown, known)) near.emplace_back(*distance, known);
        }
        std::ranges::sort(near);
        near.resize(std::min(near.size(), kGuessesPerName));
        for (const auto& [distance, known] : near)
            offer(by_name_[known].front(), fmt::format("`{}` is near the unknown name `{}`", known, unknown));
        // An undeclared variable, such as `length`, is a word of many templates.
        if (lower_case(unknown) == unknown) return;
        const auto speaker = std::ranges::find_if(templates_, [&](const Match& match) {
            return std::ranges::count(identifiers_in(match.item->text), unknown) > 0;
        });
        if (speaker != templates_.end())
            offer(*speaker, fmt::format("it speaks of the unknown name `{}`", unknown));
    }

    void offer(const Match& match, std::string reason) {
        if (entries_.size() < limit_) take(match, std::move(reason));
    }

    void take(const Match& match, std::string reason, Admission admission = Admission::LookedUp) {
        if (!taken_.insert(match.position).second) return;
        auto& entry = entries_.emplace_back(match.entry({}));
        entry.chosen = true;
        entry.admission = admission;
        entry.detail = std::move(reason);
    }

    const ApiQuery& query_;
    std::vector<Match> templates_;
    std::map<std::string_view, std::vector<Match>> by_name_;
    std::set<std::string_view> guessed_;
    std::set<std::size_t> taken_;
    std::size_t limit_ = 0;
    std::vector<PoolEntry> entries_;
};

}  // namespace

std::vector<PoolEntry> look_up_api(const Memory& memory, const Memory::Moment& moment,
                                   const ApiQuery& query) {
    Lookup lookup(memory, moment, query);
    lookup.by_diagnostics();
    lookup.by_needs();
    lookup.by_code();
    lookup.by_meaning_and_category();
    return std::move(lookup).entries();
}

}  // namespace evokernel

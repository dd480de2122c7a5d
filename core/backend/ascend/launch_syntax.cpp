#include "core/backend/ascend/launch_syntax.h"

#include <fmt/format.h>

#include <regex>

#include "core/base/text.h"

namespace evokernel {
namespace {

using Tokens = std::vector<Token>;

/// Some formatters write `<< <`, which the real compiler takes too.
bool is_triple(const Tokens& tokens, std::size_t at, std::string_view symbol) {
    return at + 2 < tokens.size() && tokens[at].text == symbol && tokens[at + 1].text == symbol &&
           tokens[at + 2].text == symbol && tokens[at + 1].offset == tokens[at].offset + 1;
}

/// The first token of the name, perhaps qualified or with template arguments, that ends before `end`.
std::size_t start_of_name(const Tokens& tokens, std::size_t end) {
    auto at = end - 1;
    for (int depth = 0; at > 0 && (depth > 0 || tokens[at].text == ">"); --at) {
        depth += tokens[at].text == ">" ? 1 : tokens[at].text == "<" ? -1 : 0;
    }
    while (at >= 2 && tokens[at - 1].text == ":" && tokens[at - 2].text == ":") {
        at -= at >= 3 && tokens[at - 3].kind == Token::Kind::Word ? 3 : 2;
    }
    return at;
}

/// The real compiler's `[aicore]` is no attribute of C++. A macro takes its place.
std::string without_places(const std::string& source) {
    static const std::regex kPlaces(R"(\[ *(host *, *)?aicore( *, *host)? *\](?!\]))");
    std::string rewritten;
    auto copied = source.cbegin();
    for (std::sregex_iterator place(contains(source, "aicore") ? source.cbegin() : source.cend(),
                                    source.cend(), kPlaces);
         place != std::sregex_iterator(); ++place) {
        rewritten.append(copied, (*place)[0].first)
            .append(contains(place->str(), "host") ? " EMU_ON_BOTH " : " EMU_ON_DEVICE ");
        copied = (*place)[0].second;
    }
    return rewritten.append(copied, source.cend());
}

/// Starts each kernel that has a qualifier for its type with the declaration that says the same.
std::string with_declared_types(const std::string& source) {
    const auto tokens = tokenise(source);
    std::string rewritten;
    std::size_t copied = 0;
    const auto insert = [&](std::size_t offset, const std::string& text) {
        rewritten += source.substr(copied, offset - copied) + text;
        copied = offset;
    };
    bool is_kernel = false;
    std::vector<std::size_t> qualifiers;
    const auto type_at = [&](std::size_t at) { return type_qualified(std::span(tokens).subspan(at)); };
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const auto& text = tokens[at].text;
        is_kernel = is_kernel || text == "__global__";
        if (!type_at(at).empty()) qualifiers.push_back(at);
        if (text == "{" && is_kernel && !qualifiers.empty()) {
            // Of several, the preprocessor chooses one.
            for (const auto each : qualifiers.size() > 1 ? qualifiers : std::vector<std::size_t>())
                insert(tokens[each].offset,
                       fmt::format("\n#undef EMU_CHOSEN_TYPE\n#define EMU_CHOSEN_TYPE {}\n#line {}\n",
                                   type_at(each), tokens[each].line));
            insert(
                tokens[at].offset + 1,
                qualifiers.size() > 1
                    ? fmt::format(" KERNEL_TASK_TYPE_DEFAULT(EMU_CHOSEN_TYPE);\n#line {}\n", tokens[at].line)
                    : fmt::format(" KERNEL_TASK_TYPE_DEFAULT({});", type_at(qualifiers.front())));
        }
        if (text == "{" || text == ";") {
            is_kernel = false;
            qualifiers.clear();
        }
    }
    return rewritten + source.substr(copied);
}

/// The real compiler is of C++17, where a structure is an aggregate though it says `Name() = default;`. Here
/// that declaration goes, if it is the only constructor.
std::string with_aggregates(std::string source) {
    if (!contains(source, "default")) return source;
    const auto tokens = tokenise(source);
    for (std::size_t start = 0; start + 2 < tokens.size(); ++start) {
        if (tokens[start].text != "struct" || tokens[start + 2].text != "{") continue;
        std::vector<std::size_t> constructors;
        for (std::size_t at = start + 3, depth = 1; depth > 0 && at + 5 < tokens.size(); ++at) {
            depth += tokens[at].text == "{" ? 1 : tokens[at].text == "}" ? -1 : 0;
            if (depth == 1 && tokens[at].text == tokens[start + 1].text && tokens[at + 1].text == "(")
                constructors.push_back(at);
        }
        if (constructors.size() != 1 || tokens[constructors[0] + 4].text != "default" ||
            tokens[constructors[0] - 1].text == "~")
            continue;
        auto first = constructors[0];
        while (tokens[first - 1].kind == Token::Kind::Word) --first;
        if (const auto& before = tokens[first - 1].text;
            before != ";" && before != "{" && before != "}" && before != ":")
            continue;
        std::replace_if(
            source.begin() + std::ptrdiff_t(tokens[first].offset),
            source.begin() + std::ptrdiff_t(tokens[constructors[0] + 5].offset),
            [](char letter) { return letter != '\n'; }, ' ');
    }
    return source;
}

}  // namespace

std::string type_qualified(std::span<const Token> tokens) {
    const auto& word = tokens.front().text;
    if (word == "__vector__") return "KERNEL_TYPE_AIV_ONLY";
    if (word == "__cube__") return "KERNEL_TYPE_AIC_ONLY";
    if (word != "__mix__" || tokens.size() < 6 || tokens[3].text != ",") return "";
    if (tokens[2].text == "0") return "KERNEL_TYPE_MIX_AIV_1_0";
    return "KERNEL_TYPE_MIX_AIC_1_" + tokens[4].text;
}

std::string replace_launches(
    const std::string& source,
    const std::function<std::string(const std::string&, const std::string&)>& rewrite) {
    const auto tokens = tokenise(source);
    std::string rewritten;
    std::size_t copied = 0;
    const auto between = [&](std::size_t begin, std::size_t end) {
        return source.substr(begin, end - begin);
    };
    for (std::size_t open = 1; open < tokens.size(); ++open) {
        if (!is_triple(tokens, open, "<") || tokens[open - 1].text == "operator") continue;
        auto close = open + 3;
        while (close + 3 < tokens.size() && !(is_triple(tokens, close, ">") && tokens[close + 3].text == "("))
            ++close;
        const auto name = tokens[start_of_name(tokens, open)].offset;
        if (close + 3 >= tokens.size() || name < copied) break;  // the compiler will say what is wrong
        rewritten +=
            between(copied, name) + rewrite(between(name, tokens[open].offset),
                                            between(tokens[open + 2].offset + 1, tokens[close].offset));
        copied = tokens[close + 2].offset + 1;
        open = close + 3;
    }
    return rewritten + source.substr(copied);
}

std::string open_marked_kernels(const std::string& source,
                                const std::function<std::string(const std::string&)>& statement) {
    const auto tokens = tokenise(source);
    std::string rewritten;
    std::size_t copied = 0;
    bool is_kernel = false;
    bool is_marked = false;
    std::string name;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const auto& text = tokens[at].text;
        is_kernel = is_kernel || text == "__global__";
        is_marked = is_marked || text == "__kfc_workspace__";
        if (is_marked && (text == "," || text == ")")) {
            // A parameter may have no name.
            const auto& last = tokens[at - 1];
            const bool is_named = last.kind == Token::Kind::Word && last.text != "GM_ADDR";
            name = is_named ? last.text : "";
            is_marked = false;
        }
        if (text == "{" && is_kernel && !name.empty()) {
            const auto end = tokens[at].offset + 1;
            rewritten += source.substr(copied, end - copied) + " " + statement(name);
            copied = end;
        }
        if (text == "{" || text == ";") {
            is_kernel = is_marked = false;
            name.clear();
        }
    }
    return rewritten + source.substr(copied);
}

std::string rewrite_launches(const std::string& source) {
    const auto opened = open_marked_kernels(
        with_aggregates(with_declared_types(without_places(source))), [](const std::string& name) {
            return fmt::format("{0} = ::AscendC::EmuSplitWorkspace({0});", name);
        });
    return replace_launches(opened, [](const std::string& kernel, const std::string& configuration) {
        return fmt::format("::AscendC::EmuLaunch([](auto... arguments) {{ {}(arguments...); }}, {})", kernel,
                           configuration);
    });
}

}  // namespace evokernel

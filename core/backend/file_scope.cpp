#include "core/backend/file_scope.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/backend/tokens.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

class FileScopeReader {
public:
    explicit FileScopeReader(std::string_view section) : text_(std::string(section) + "\n;") {
        auto tokens = tokenise(text_);
        // The last is ours, unless a comment, a literal or a continued line has taken it.
        if (tokens.empty() || tokens.back().offset + 1 != text_.size() || !tokens.back().starts_line) {
            scope.is_unreadable = true;
            return;
        }
        read_words(tokens);
        take_directives_out(tokens);
        while (at_ < code_.size()) read_declaration();
        scope.is_unreadable |= !blocks_.empty() || conditions_ != 0;
    }

    FileScope scope;

private:
    const std::string& word(std::size_t at) const { return code_[std::min(at, code_.size() - 1)].text; }

    std::string spelled(const Token& first, const Token& last) const {
        return text_.substr(first.offset, last.offset + last.text.size() - first.offset);
    }

    void read_words(const std::vector<Token>& tokens) {
        for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
            if (tokens[at].kind != Token::Kind::Word) continue;
            const auto& text = tokens[at].text;
            scope.words.insert(text);
            if (is_one_of(tokens[at + 1].text, {"(", "<"})) scope.called.insert(text);
            scope.reaches_far |= is_one_of(text, {"_Pragma", "friend"});
            scope.is_unreadable |=
                is_one_of(text, {"__LINE__", "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__COUNTER__",
                                 "__builtin_LINE", "__builtin_FILE", "source_location", "assert"});
        }
    }

    void take_directives_out(const std::vector<Token>& tokens) {
        int braces = 0;
        for (auto first = tokens.begin(); first != tokens.end();) {
            if (first->starts_line && first->text == "#") {
                const auto next = std::find_if(first + 1, tokens.end(),
                                               [](const Token& token) { return token.starts_line; });
                read_directive({std::exchange(first, next), next}, braces > 0);
                continue;
            }
            braces += first->text == "{" ? 1 : first->text == "}" ? -1 : 0;
            code_.push_back(*first++);
        }
    }

    void read_directive(std::span<const Token> line, bool is_in_braces) {
        const auto part = [&](std::size_t at) { return at < line.size() ? line[at].text : ""; };
        const auto name = part(1);
        const bool is_for_a_loop = is_one_of(part(part(2) == "GCC" ? 3 : 2), {"omp", "unroll", "ivdep"});
        if (name.starts_with("if") || name.starts_with("el") || name == "endif") {
            scope.is_unreadable |= conditions_ == 0 && !name.starts_with("if");
            conditions_ += name.starts_with("if") ? 1 : name == "endif" ? -1 : 0;
        } else if (name == "define" || name == "undef") {
            scope.macros.insert(part(2));
            scope.reaches_far |= name == "undef" || part(2).starts_with('_');
        } else if (name == "include" && conditions_ == 0 && !is_in_braces) {
            scope.imports += spelled(line.front(), line.back()) + "\n";
        } else if (name != "pragma" || !is_for_a_loop || !is_in_braces) {
            scope.reaches_far = true;
        }
    }

    /// From an opening bracket to the one that closes it.
    void skip_brackets() {
        const auto& open = word(at_);
        const std::string_view close = open == "(" ? ")" : open == "[" ? "]" : open == "<" ? ">" : "}";
        for (int depth = 0; at_ < code_.size(); ++at_) {
            depth += word(at_) == open ? 1 : word(at_) == close ? -1 : 0;
            if (depth == 0) return;
            scope.has_state |= starts_lasting_variable(at_);
        }
        scope.is_unreadable = true;
    }

    bool starts_lasting_variable(std::size_t at) const {
        if (!is_one_of(word(at), {"static", "thread_local"}) || word(at - 1) == "constexpr") return false;
        while (!is_one_of(word(at), {"constexpr", "(", "=", ";", "{", "["})) ++at;
        // `static int count(0)` is no member function.
        return word(at) == "(" ? code_[at + 1].kind == Token::Kind::Number : word(at) != "constexpr";
    }

    bool is_in_namespace() const { return std::ranges::count(blocks_, true) > 0; }

    FileScope::Declared& declared() { return is_in_namespace() ? scope.inner : scope.outer; }

    /// The start or the end of a namespace or of `extern "C"`, or a using-directive.
    bool read_scoping() {
        const auto first = at_;
        if (word(at_) == "}") {
            scope.is_unreadable |= blocks_.empty();
            if (!blocks_.empty()) blocks_.pop_back();
        } else if (word(at_) == "using" && word(at_ + 1) == "namespace") {
            while (word(at_) != ";") ++at_;
            if (!is_in_namespace()) scope.imports += spelled(code_[first], code_[at_]) + "\n";
            scope.reaches_far |= scope.words.contains("endif");  // it may hold only on some condition
        } else if (word(at_) == "namespace" || (word(at_) == "extern" && word(at_ + 2) == "{")) {
            const bool is_named = word(at_) == "namespace" && word(at_ + 1) != "{";
            if (is_named && !is_in_namespace()) scope.namespaces.insert(word(at_ + 1));
            while (!is_one_of(word(at_), {"{", ";"})) ++at_;
            if (word(at_) == "{") blocks_.push_back(is_named);
        } else {
            return false;
        }
        ++at_;
        return true;
    }

    struct Declaration {
        std::size_t first = 0;
        bool has_name = false;
        bool is_function = false;
        bool is_in_value = false;  ///< after its `=`
        bool is_constant = false;
        bool is_alias = false;
    };

    void read_declaration() {
        if (read_scoping()) return;
        Declaration declaration{.first = at_};
        for (; at_ < code_.size() && word(at_) != ";"; ++at_) {
            const auto& text = word(at_);
            if (text == "{" && declaration.is_function) {
                skip_brackets();
                ++at_;
                return;
            }
            scope.reaches_far |= is_one_of(text, {"operator", "namespace", "}"}) ||
                                 (text == "template" && word(at_ + 2) == ">") ||
                                 (text == "enum" && !is_one_of(word(at_ + 1), {"class", "struct"}));
            if (is_one_of(text, {"constexpr", "using", "typedef", "concept"})) declaration.is_constant = true;
            declaration.is_alias |= text == "using";
            if (text == "=" || (text == "," && !declaration.is_alias)) declaration.is_in_value = text == "=";
            if (is_one_of(text, {"(", "[", "{"}) || (text == "<" && !declaration.is_in_value))
                skip_brackets();
            else if (code_[at_].kind == Token::Kind::Word && !declaration.is_in_value)
                read_name(declaration);
        }
        // With no body, what looks like a function may be a variable, or a macro that declares anything.
        const bool is_empty = at_ == declaration.first || word(declaration.first) == "static_assert";
        scope.has_state |= declaration.is_function && word(declaration.first) != "template";
        scope.has_state |= !is_empty && !declaration.has_name;
        scope.reaches_far |= !is_empty && !declaration.has_name;
        ++at_;
    }

    void read_name(Declaration& declaration) {
        const auto& name = word(at_);
        const auto& next = word(at_ + 1);
        const auto& before = at_ == 0 ? name : word(at_ - 1);
        const bool is_type = is_one_of(before, {"struct", "class", "union"});
        const bool is_attribute =
            name.starts_with("__") || (next == "[" && word(at_ + 2) == "[" && !declaration.is_constant);
        if (declaration.is_function || is_attribute ||
            is_one_of(name, {"alignas", "decltype", "requires", "static_assert", "void", "struct", "union"}))
            return;
        if (next == "(") {
            declaration.is_function = true;
            if (at_ == declaration.first + 1 && is_one_of(before, {"void", "size_t"}) && blocks_.empty() &&
                is_part_function(name))
                return read_prototype(declaration);
            declared().functions.insert(name);
            // With no type before it, it is a macro's.
            scope.reaches_far |= at_ == declaration.first;
        } else if (is_type || is_one_of(next, {"=", ";", "{", "[", ","})) {
            declared().others.insert(name);
            scope.has_state |= !is_type && !declaration.is_constant;
        } else {
            return;
        }
        declaration.has_name = true;
        scope.reaches_far |= before == ":" && !is_in_namespace();
    }

    void read_prototype(Declaration& declaration) {
        scope.given.insert(word(at_++));
        skip_brackets();
        if (at_ < code_.size()) scope.prototypes += spelled(code_[declaration.first], code_[at_]) + ";\n";
        declaration.has_name = true;
    }

    std::string text_;
    std::vector<Token> code_;  ///< ends with a semicolon
    std::size_t at_ = 0;
    std::vector<bool> blocks_;  ///< that are open, and whether each is a namespace with a name
    int conditions_ = 0;
};

}  // namespace

FileScope FileScope::of(std::string_view section) { return FileScopeReader(section).scope; }

bool FileScope::declares(const std::string& name) const {
    return std::ranges::any_of(std::array{&outer.functions, &outer.others, &namespaces, &macros, &given},
                               [&](const Names* names) { return names->contains(name); });
}

bool FileScope::concerns(const FileScope& user, const Declared& declared) const {
    const auto is_called = [&](const auto& name) {
        return user.called.contains(name) || user.declares(name);
    };
    const auto is_mentioned = [&](const auto& name) { return user.words.contains(name); };
    return std::ranges::any_of(declared.functions, is_called) || std::ranges::any_of(macros, is_mentioned) ||
           std::ranges::any_of(declared.others, is_mentioned);
}

bool is_part_function(std::string_view name) {
    return name.starts_with("part_") || name.starts_with("prepare_") || name.starts_with("scratch_of_") ||
           name.starts_with("prepared_of_");
}

}  // namespace evokernel

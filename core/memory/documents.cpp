#include "core/memory/documents.h"

#include <set>

#include "core/base/encoding.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/memory/html.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr std::size_t kTitleBytes = 120;
constexpr std::size_t kLongestFence = 40;
constexpr std::size_t kHeadingBytes = 1000;
constexpr std::size_t kMostSections = 50000;

struct Section {
    std::string heading;
    std::string text;
};

/// Follows Markdown's fences, line by line. cmark would take a reStructuredText underline of tildes for a
/// fence, and its time grows with the square of the length of some paragraphs.
class Fence {
public:
    /// Whether the line is code, or a fence round some.
    bool covers(std::string_view line) {
        line = trim(line);
        const bool was_open = is_open();
        if (was_open) {
            if (line.starts_with(marks_) && line.find_first_not_of(marks_[0]) == std::string_view::npos)
                marks_ = {};
        } else if (line.starts_with("```") || line.starts_with("~~~")) {
            const auto marks = line.substr(0, line.find_first_not_of(line[0]));
            // A long row of tildes is a rule, and more backticks on the line make it inline code.
            if (marks.size() < 10 && !contains(line.substr(marks.size()), "`")) marks_ = marks;
        }
        return was_open || is_open();
    }
    bool is_open() const { return !marks_.empty(); }
    std::string_view marks() const { return marks_; }

private:
    std::string_view marks_;
};

/// The start of `text`, up to the best break within `limit` bytes.
std::string_view first_piece(std::string_view text, std::size_t limit) {
    if (text.size() <= limit) return text;
    for (const std::string_view gap : {"\n\n", "\n", ". ", "。", " "}) {
        const auto at = text.substr(0, limit).rfind(gap);
        if (at != std::string_view::npos && at > limit / 3) return text.substr(0, at + gap.size());
    }
    auto end = limit;
    while (end > limit - 3 && (text[end] & 0xC0) == 0x80) --end;
    return text.substr(0, end);
}

/// Paragraphs, and fenced blocks whole.
std::vector<std::string> blocks_of(std::string_view text) {
    std::vector<std::string> blocks(1);
    Fence fence;
    for (const auto line : split(text, '\n')) {
        const bool was_open = fence.is_open();
        const bool is_gap = !fence.covers(line) && trim(line).empty();
        if (is_gap || (!was_open && fence.is_open())) blocks.emplace_back();
        if (!is_gap) blocks.back().append(blocks.back().empty() ? "" : "\n").append(line);
        if (was_open && !fence.is_open()) blocks.emplace_back();
    }
    std::erase(blocks, "");
    return blocks;
}

std::vector<std::string> cut_block(std::string_view block, std::size_t limit) {
    if (block.size() <= limit) return {std::string(block)};
    std::string opening;
    std::string closing;
    Fence fence;
    if (const auto line = block.substr(0, block.find('\n'));
        line.size() < kLongestFence && fence.covers(line)) {
        opening = fmt::format("{}\n", line);
        closing = fmt::format("\n{}", fence.marks());
        block.remove_prefix(opening.size());
        if (block.ends_with(fence.marks())) block.remove_suffix(fence.marks().size());
    }
    std::vector<std::string> pieces;
    while (!block.empty()) {
        const auto piece = first_piece(block, limit - opening.size() - closing.size());
        block.remove_prefix(piece.size());
        if (!trim(piece).empty())
            pieces.push_back(
                fmt::format("{}{}{}", opening, piece.substr(0, piece.find_last_not_of(" \n") + 1), closing));
    }
    return pieces;
}

/// A heading's level, from its leading marks or from the line that underlines it; 0 if it is none.
std::size_t level_of(std::string_view line, std::string_view next) {
    const auto marks = line.find_first_not_of('#');
    if (marks >= 1 && marks <= 6 && line[marks] == ' ') return marks;
    next = trim(next);
    if (trim(line).empty() || next.size() < 3 || next.find_first_not_of(next[0]) != std::string_view::npos)
        return 0;
    return next[0] == '=' ? 1 : next[0] == '-' ? 2 : 0;
}

/// The text under each heading, named by the headings above it.
std::vector<Section> sections_of(std::string_view markdown, const fs::path& file) {
    std::vector<Section> sections(1);
    std::vector<std::string> headings;
    Fence fence;
    const auto lines = split(markdown, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const bool may_be_underlined = i + 1 < lines.size() && (i == 0 || trim(lines[i - 1]).empty());
        const auto level =
            fence.covers(lines[i]) ? 0 : level_of(lines[i], may_be_underlined ? lines[i + 1] : "");
        if (level == 0) {
            sections.back().text.append(lines[i]).append("\n");
            continue;
        }
        headings.resize(level);
        headings.back() =
            first_piece(trim(lines[i].starts_with('#') ? lines[i].substr(level) : lines[i++]), kHeadingBytes);
        if (sections.size() > kMostSections)
            throw InputError("{}: it has over {} headings", file.string(), kMostSections);
        auto named = headings;
        std::erase(named, "");
        sections.push_back({join(named, " > ")});
    }
    // A page of nothing but headings still says something.
    if (std::ranges::all_of(sections, [](const Section& each) { return trim(each.text).empty(); }))
        return {{"", std::string(markdown)}};
    return sections;
}

std::string title_from(std::string_view text) {
    text = trim(text.substr(0, text.find('\n')));
    return printable(trim(first_piece(text, kTitleBytes))) + (text.size() > kTitleBytes ? "..." : "");
}

/// What a section of an API reference documents: the names in its own heading that its text calls or quotes.
std::vector<std::string> documented_names(const Section& section) {
    std::set<std::string> names;
    for (const auto name :
         identifiers_in(std::string_view(section.heading).substr(section.heading.rfind('>') + 1))) {
        if (contains(section.text, fmt::format("{}(", name)) ||
            contains(section.heading + section.text, fmt::format("`{}`", name)))
            names.emplace(name);
    }
    return {names.begin(), names.end()};
}

std::string section_hash(ItemKind kind, std::string_view title, std::string_view text) {
    return content_hash({name_of(kind), title, text}).substr(0, 10);
}

void add_items(const Section& section, const std::string& title, std::string_view id_prefix,
               const MemoryItem& pattern, std::vector<MemoryItem>& items) {
    const auto pieces = cut_to_size(section.text, kSectionBytes);
    const auto names = pattern.kind == ItemKind::Api ? documented_names(section) : std::vector<std::string>{};
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        auto& item = items.emplace_back(pattern);
        item.id = fmt::format("{}/{}", id_prefix, section_hash(item.kind, title, pieces[i]));
        item.title = pieces.size() == 1 ? title : fmt::format("{} ({})", title, i + 1);
        item.text = pieces[i];
        if (item.kind == ItemKind::Api) item.names = names;
    }
}

}  // namespace

std::optional<DocumentForm> form_of(const fs::path& file) {
    const auto extension = " " + lower_case(file.extension().string()) + " ";
    if (contains(" .md .markdown .mdx .rst ", extension)) return DocumentForm::Markdown;
    if (contains(" .html .htm .xhtml ", extension)) return DocumentForm::Html;
    if (contains(" .txt .text ", extension) && file.filename() != "CMakeLists.txt") return DocumentForm::Text;
    if (contains(" .asc .c .cc .cpp .cxx .cu .cuh .h .hh .hpp .inc .py ", extension))
        return DocumentForm::Source;
    return std::nullopt;
}

std::vector<std::string> cut_to_size(std::string_view text, std::size_t limit) {
    std::vector<std::string> pieces;
    for (const auto& block : blocks_of(text)) {
        for (auto& part : cut_block(block, limit)) {
            if (!pieces.empty() && pieces.back().size() + part.size() + 2 <= limit)
                pieces.back() += "\n\n" + part;
            else
                pieces.push_back(std::move(part));
        }
    }
    return pieces;
}

std::vector<MemoryItem> read_document(const fs::path& file, const MemoryItem& pattern) {
    const auto form = form_of(file).value_or(DocumentForm::Text);
    auto text = form == DocumentForm::Html ? read_html_as_markdown(file) : read_text_file(file);
    if (trim(text).empty()) throw InputError("{}: it holds no text", file.string());
    if (form == DocumentForm::Source)
        text =
            fmt::format("{0}{1}\n{2}\n{0}", contains(text, "```") ? "`````" : "```",
                        file.extension().string().substr(1), text.substr(0, text.find_last_not_of('\n') + 1));

    const auto name = printable(decode_text(file.filename().string()).value_or("document"));
    auto like = pattern;
    like.origin = fmt::format("{} ({})", name, content_hash({fs::canonical(file).string()}).substr(0, 8));
    const auto id_prefix = "doc/" + replace_all(replace_all(name, " ", "_"), "@", "_");
    const bool has_headings = form == DocumentForm::Markdown || form == DocumentForm::Html;
    std::vector<MemoryItem> items;
    const auto sections = has_headings ? sections_of(text, file) : std::vector(1, Section{"", text});
    for (const auto& section : sections) {
        const auto& title = pattern.title.empty() ? name : pattern.title;
        add_items(section,
                  section.heading.empty() ? title : fmt::format("{}: {}", title, title_from(section.heading)),
                  id_prefix, like, items);
    }
    return items;
}

bool is_edited_section(const MemoryItem& item) {
    // Workspaces before format 3 do not mark an edit, but an id names the content. A piece's title has a
    // number.
    const auto names = [&](std::string_view title) {
        return contains(item.id, "/" + section_hash(item.kind, title, item.text));
    };
    return item.edited || !item.code.empty() ||
           !(names(item.title) || names(std::string_view(item.title).substr(0, item.title.rfind(" ("))));
}

std::vector<MemoryItem> read_note(std::string_view text, const MemoryItem& pattern) {
    const auto whole = decode_text(text);
    if (!whole) throw InputError("the note: {}", whole.error());
    const std::string decoded(trim(*whole));
    if (decoded.empty()) throw InputError("the note holds no text");
    std::vector<MemoryItem> items;
    add_items({pattern.title, decoded}, title_from(pattern.title.empty() ? decoded : pattern.title), "note",
              pattern, items);
    return items;
}

}  // namespace evokernel

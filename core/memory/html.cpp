#include "core/memory/html.h"

#include <libxml/HTMLparser.h>

#include <cctype>
#include <memory>

#include "core/base/encoding.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr int kMostAttributes = 2000;  // libxml2 compares each with all of the others
constexpr int kDeepest = 250;          // a little further down, libxml2 drops the rest of the page

std::string_view view_of(const xmlChar* text) {
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool is_one_of(std::string_view tag, std::string_view tags) {
    return contains(tags, fmt::format(" {} ", tag));
}

/// What its <meta> says of a page's encoding, if anything.
std::string charset_of(std::string_view page) {
    const auto head = lower_case(page.substr(0, 1024));
    const auto mark = head.find("charset=");
    if (mark == std::string::npos) return "";
    const auto start = std::min(head.find_first_not_of("\"' ", mark + 8), head.size());
    return head.substr(start, head.find_first_of("\"' ;/>\r\n", start) - start);
}

bool has_crowded_tag(std::string_view page) {
    int attributes = -1;  // outside a tag
    for (std::size_t at = 1; at < page.size() && attributes <= kMostAttributes; ++at) {
        const char c = page[at];
        const bool is_letter = std::isalpha(static_cast<unsigned char>(c)) != 0;
        if (attributes < 0 || c == '>')
            attributes = is_letter && page[at - 1] == '<' ? 0 : -1;
        else if ((c == '"' || c == '\'') && page[at - 1] == '=')
            at = std::min(page.find(c, at + 1), page.size());
        else if (is_letter && contains(" \t\n\"'", page.substr(at - 1, 1)))
            ++attributes;
    }
    return attributes > kMostAttributes;
}

bool is_too_deep(const xmlNode* first, int depth) {
    for (const auto* node = first; node != nullptr; node = node->next) {
        if (depth > kDeepest || (node->type == XML_ELEMENT_NODE && is_too_deep(node->children, depth + 1)))
            return true;
    }
    return false;
}

class Writer {
public:
    void write_children(const xmlNode* parent) {
        for (const auto* node = parent; node != nullptr; node = node->next) {
            if (node->type == XML_TEXT_NODE) write_text(view_of(node->content));
            if (node->type == XML_ELEMENT_NODE) write_element(view_of(node->name), node->children);
        }
    }

    std::string text;

private:
    void write_element(std::string_view tag, const xmlNode* children) {
        if (is_one_of(tag, " title script style nav noscript template svg button select ")) return;
        if (tag == "br") text += '\n';
        if (is_verbatim_) return write_children(children);
        if (tag == "pre") {
            start_line(2);
            text += "```\n";
            is_verbatim_ = true;
            write_children(children);
            is_verbatim_ = false;
            start_line(1);
            text += "```\n\n";
        } else if (is_one_of(tag, " h1 h2 h3 h4 h5 h6 ")) {
            start_line(2);
            text += std::string(static_cast<std::size_t>(tag[1] - '0'), '#') + " ";
            write_on_one_line(children);
            start_line(2);
        } else if (tag == "td" || tag == "th") {
            text += "| ";
            write_on_one_line(children);
            text += ' ';
        } else if (tag == "code") {
            text += '`';
            write_children(children);
            text += '`';
        } else {
            const int gap = is_one_of(tag, " p table ul ol dl blockquote section article hr ") ? 2
                            : is_one_of(tag, " div li tr dt dd ")                              ? 1
                                                                                               : 0;
            start_line(gap);
            if (tag == "li") text += "- ";
            write_children(children);
            start_line(gap);
        }
    }

    void write_on_one_line(const xmlNode* children) {
        Writer inner;
        inner.write_children(children);
        write_text(trim(replace_all(inner.text, "```", "`")));
    }

    void write_text(std::string_view more) {
        for (const char c : replace_all(std::string(more), "\u00A0", " ")) {
            const bool is_space = !is_verbatim_ && (c == ' ' || c == '\n' || c == '\t');
            if (!is_space)
                text += c;
            else if (!text.empty() && text.back() != ' ' && text.back() != '\n')
                text += ' ';
        }
    }

    /// Ends the text with `gap` line ends, unless a list item has only just begun.
    void start_line(int gap) {
        if (gap == 0 || text.empty() || text.ends_with("\n- ")) return;
        text.erase(text.find_last_not_of(' ') + 1);
        while (!text.ends_with(gap == 1 ? "\n" : "\n\n")) text += '\n';
    }

    bool is_verbatim_ = false;
};

}  // namespace

std::string read_html_as_markdown(const fs::path& file) {
    const auto bytes = read_at_most(file, kTextFileLimit);
    const auto page = decode_text(bytes, charset_of(bytes));
    if (!page) throw InputError("{}: {}", file.string(), page.error());
    if (has_crowded_tag(*page))
        throw InputError("{}: a tag has over {} attributes", file.string(), kMostAttributes);
    constexpr int kOptions = HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                             HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC;
    const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document(
        htmlReadMemory(page->data(), static_cast<int>(page->size()), nullptr, "UTF-8", kOptions), xmlFreeDoc);
    if (document && is_too_deep(document->children, 1))
        throw InputError("{}: its elements are nested over {} deep", file.string(), kDeepest);
    Writer writer;
    if (document) writer.write_children(document->children);
    return writer.text;
}

}  // namespace evokernel

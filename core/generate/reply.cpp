#include "core/generate/reply.h"

#include <algorithm>
#include <cctype>

#include "core/backend/language/language.h"
#include "core/backend/tokens.h"
#include "core/base/text.h"
#include "core/domain/source.h"

namespace evokernel {
namespace {

constexpr std::size_t kSummaryBytes = 140;
constexpr auto npos = std::string_view::npos;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

/// Whether there is a body for `run`, rather than a mention or a call of it.
bool defines_run(std::string_view source) {
    const auto tokens = tokenise(source);
    for (auto name = tokens.begin(); tokens.end() - name > 2; ++name) {
        if (name[0].text != "void" || name[1].text != "run" || name[2].text != "(") continue;
        const auto end =
            std::find_if(name, tokens.end(), [](const Token& t) { return t.text == "{" || t.text == ";"; });
        if (end != tokens.end() && end->text == "{") return true;
    }
    return false;
}

bool has_open_brace(std::string_view source) {
    const auto tokens = tokenise(source);
    return std::ranges::count(tokens, "{", &Token::text) > std::ranges::count(tokens, "}", &Token::text);
}

bool is_cpp(const CodeBlock& block) {
    return !starts_with_any(block.language,
                            {"py", "sh", "bash", "cmake", "json", "diff", "patch", "console", "schedule"});
}

/// The last whole kernel, since a model that corrects itself does so further down. One that is told in parts
/// is put together, from the part with the includes.
std::optional<std::string> kernel_in_blocks(std::vector<CodeBlock> blocks) {
    std::erase_if(blocks, [](const CodeBlock& block) { return !is_cpp(block); });
    const auto has_includes = [](const CodeBlock& block) { return contains(block.text, "#include"); };
    const auto has_run = [](const CodeBlock& block) { return defines_run(block.text); };
    std::ranges::reverse(blocks);
    const auto whole = std::ranges::find_if(
        blocks, [&](const CodeBlock& block) { return has_run(block) && has_includes(block); });
    if (whole != blocks.end()) return whole->text;
    const auto last = std::ranges::find_if(blocks, has_run);
    if (last == blocks.end()) return std::nullopt;
    const auto first = std::find_if(last, blocks.end(), has_includes);
    std::string source;
    for (auto part = last; part != (first == blocks.end() ? last : first) + 1; ++part)
        source.insert(0, part->text);
    return source;
}

/// From the first line that starts as a source file does, to the last that closes a definition.
std::optional<std::string> kernel_without_fence(std::string_view reply) {
    std::string source;
    std::size_t whole = 0;
    for (const auto line : split(reply, '\n')) {
        const bool starts_code =
            starts_with_any(line, {"#include", "#define", "#pragma", "//", "/*", "extern \"C\"", "using ",
                                   "namespace ", "constexpr ", "static ", "template"});
        if (source.empty() ? !starts_code : trim(line).starts_with("```")) continue;
        source.append(line).append("\n");
        if (line.starts_with('}') || trim(line).ends_with('}')) whole = source.size();
    }
    source.resize(whole);
    return defines_run(source) ? std::optional(source) : std::nullopt;
}

/// A file's path, from a block's own line or the one before it.
std::string file_named_by(const CodeBlock& block) {
    for (auto text : {block.language, block.caption}) {
        std::ranges::replace_if(text, [](char c) { return contains("`*:\"'=()", {&c, 1}); }, ' ');
        for (const auto word : split(text, ' ')) {
            const auto extension = word.substr(std::min(word.rfind('.'), word.size()));
            const bool is_source = contains(word, "/") && (extension == ".cpp" || extension == ".h");
            if (is_source || extension == ".json" || extension == ".py") return std::string(word);
        }
    }
    return "";
}

bool has_kernel(const ProjectFiles& files) {
    return std::ranges::any_of(
        files, [](const auto& file) { return contains(file.first, project_format().device_folder); });
}

std::optional<OperatorProject> project_in(std::string_view reply, const Markdown& parsed,
                                          const Source& base) {
    ProjectFiles files;
    std::string all_code;
    for (const auto& block : parsed.blocks) {
        all_code += block.text;
        if (const auto marked = OperatorProject::from_text(trim(block.text))) {
            for (const auto& [path, text] : marked->files()) files[path] = text;
        } else if (const auto path = file_named_by(block); !path.empty()) {
            files[path] = block.text;
        }
    }
    if (auto project = project_format().from_script(parsed.blocks.empty() ? reply : all_code);
        project && has_kernel(project->files()))
        return project;
    if (const auto at = reply.find(OperatorProject::kMarker); parsed.blocks.empty() && at != npos)
        files = OperatorProject::from_text(reply.substr(at))->files();
    if (files.empty()) return std::nullopt;
    if (base.project() != nullptr) files.merge(base.project()->files());
    return has_kernel(files) ? std::optional(OperatorProject(OperatorProject(files).files())) : std::nullopt;
}

std::vector<Edit> edits_in(std::string_view reply, const Markdown& parsed) {
    auto edits = search_and_replace_edits(reply);
    for (const auto& block : parsed.blocks) {
        if (starts_with_any(block.language, {"diff", "patch"}) && !contains(block.text, "SEARCH"))
            std::ranges::copy(diff_edits(block.text), std::back_inserter(edits));
    }
    return edits;
}

bool ends_in_open_code(const Markdown& parsed) {
    return !parsed.blocks.empty() && !parsed.blocks.back().is_closed &&
           has_open_brace(parsed.blocks.back().text);
}

}  // namespace

std::optional<std::string> without_reasoning(std::string_view reply) {
    auto text = replace_all(std::string(reply), "\r\n", "\n");
    for (const std::string tag : {"think>", "thinking>", "reasoning>", "thought>"}) {
        // Some chat templates write the opening tag themselves, so only the closing one arrives.
        if (const auto end = text.rfind("</" + tag); end != npos) {
            const auto start = text.find("<" + tag);
            const auto from = start < end ? start : 0;
            text.erase(from, end + tag.size() + 2 - from);
        }
        if (trim(text).starts_with("<" + tag)) return std::nullopt;
    }
    return text;
}

std::optional<std::string> summary_in(const Markdown& parsed) {
    std::string summary;
    for (const auto& line : parsed.prose) {
        const auto text = replace_all(std::string(trim(line)), "**", "");
        if (const auto at = text.find("Summary:"); at < 5 && text.size() > at + 8) {
            summary = trim(text.substr(at + 8));
            break;
        }
        const bool is_sentence = !text.empty() && std::isupper(static_cast<unsigned char>(text[0])) != 0;
        const bool is_remark = starts_with_any(text, {"Used:", "Lesson:", "Base:", "Answer:", "TOOL"});
        if (summary.empty() && is_sentence && !is_remark && !text.ends_with(':')) summary = text;
    }
    if (summary.size() > kSummaryBytes)
        summary = std::string(split(abridge(summary, kSummaryBytes), '\n')[0]) + "…";
    if (summary.ends_with('.')) summary.pop_back();
    return summary.empty() ? std::nullopt : std::optional(printable(summary));
}

Reading read_reply(std::string_view reply, const Source& base) {
    const auto answer = without_reasoning(reply);
    if (!answer) return {.is_cut_off = true};
    auto parsed = Markdown::parse(*answer);
    const auto edits = edits_in(*answer, parsed);
    if (edits.empty() ? ends_in_open_code(parsed) : !edits.back().is_complete) return {.is_cut_off = true};

    Reading reading{.candidate = {.summary = summary_in(parsed).value_or("No summary given")},
                    .edits = edits};
    std::erase_if(parsed.blocks, [&](const CodeBlock& block) {
        return !edits.empty() &&
               (contains(block.text, "<<<< SEARCH") || starts_with_any(block.language, {"diff", "patch"}));
    });
    auto source = kernel_in_blocks(parsed.blocks);
    if (!edits.empty() && !(source && contains(*source, "#include"))) {
        // Of a project, some files may be given whole and others edited.
        const auto with_files = base.project() != nullptr && !parsed.blocks.empty()
                                    ? project_in(*answer, parsed, base)
                                    : std::nullopt;
        const auto edited =
            base.empty() ? tl::unexpected<std::string>("there is no kernel to edit yet; send the whole file")
                         : apply_edits(with_files ? *with_files : base, edits);
        reading.candidate.source = edited.value_or(Source());
        if (!edited) reading.complaint = edited.error();
        return reading;
    }
    if (const auto project = source ? std::nullopt : project_in(*answer, parsed, base))
        source = project->text;
    if (!source) source = kernel_without_fence(*answer);
    reading.is_whole = source.has_value();
    // With no entry point it cannot pass, but the compiler will say more about it than we can.
    if (!source && std::ranges::any_of(parsed.blocks, is_cpp))
        source = std::ranges::max(parsed.blocks, {}, [](const CodeBlock& b) {
                     return is_cpp(b) ? b.text.size() : 0;
                 }).text;
    reading.candidate.source = Source::from_text(source.value_or(""));
    if (trim(reading.candidate.source.text()).empty())
        reading.complaint = "the reply holds no kernel. Send your answer in a fenced block";
    return reading;
}

}  // namespace evokernel

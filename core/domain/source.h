#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace evokernel {

using ProjectFiles = std::map<std::string, std::string>;  ///< relative path to text

/// One file in the target's own language, which defines `run`.
struct NativeFile {
    std::string text;

    bool operator==(const NativeFile&) const = default;
};

/// A folder of files in a vendor's layout. In its text, each stands under a line `//// FILE path`.
class OperatorProject {
public:
    static constexpr std::string_view kMarker = "//// FILE ";

    explicit OperatorProject(const ProjectFiles& files);

    /// Nothing unless `text` starts with the marker.
    static std::optional<OperatorProject> from_text(std::string_view text);

    /// A path that would leave the project's folder is made to stay inside it.
    ProjectFiles files() const;

    bool operator==(const OperatorProject&) const = default;

    std::string text;
};

/// A candidate's code, in one of the forms. Each is also one text, to be stored, compared and shown.
class Source {
public:
    Source() = default;
    Source(NativeFile file) : form_(std::move(file)) {}             // NOLINT(google-explicit-constructor)
    Source(OperatorProject project) : form_(std::move(project)) {}  // NOLINT(google-explicit-constructor)

    /// For text that comes from storage, a person or a model. Nothing else tells a form by its text.
    static Source from_text(std::string text);

    const std::string& text() const;
    bool empty() const { return text().empty(); }

    /// Null for any other form.
    const OperatorProject* project() const { return std::get_if<OperatorProject>(&form_); }
    bool has_form_of(const Source& other) const { return form_.index() == other.form_.index(); }

    /// For work that differs with the form, which then fails to compile until it knows a new one.
    template <class Visitor>
    decltype(auto) visit(Visitor&& visitor) const {
        return std::visit(std::forward<Visitor>(visitor), form_);
    }

    /// What a person edits. A form of one file calls it `name`.
    ProjectFiles files(const std::string& name) const;

    /// The same form, after an edit of those files.
    Source with_files(const ProjectFiles& edited) const;

    bool operator==(const Source&) const = default;

private:
    std::variant<NativeFile, OperatorProject> form_;
};

}  // namespace evokernel

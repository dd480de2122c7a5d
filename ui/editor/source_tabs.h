#pragma once

#include <QTabWidget>

#include <list>

#include "core/domain/source.h"
#include "ui/editor/code_view.h"

namespace evokernel::ui {

/// A tab for each file of a kernel, and after them some that are only to be read.
class SourceTabs : public QTabWidget {
public:
    /// `equip` is given each view that is made.
    explicit SourceTabs(std::function<void(CodeView&)> equip);

    /// Views that were typed in are put aside under their kernel's `name`, with their undo history.
    void show_kernel(const std::string& name, const ProjectFiles& files, std::string_view target);
    void show_references(const ProjectFiles& files, std::string_view target);
    void add_reference(const std::string& file, const std::string& text, std::string_view target);

    struct File {
        std::string name;
        CodeView* view;
    };
    const std::vector<File>& kernel() const { return kernel_; }
    CodeView& view() const { return *static_cast<CodeView*>(currentWidget()); }

    /// Null if there is no such file. No name stands for the kernel's.
    CodeView* view_of(std::string_view file) const;

    /// Empty unless the view is the kernel's.
    std::string file_of(const CodeView& view) const;

private:
    using Files = std::vector<File>;

    void resize(Files& files, std::size_t count, int first_tab);
    void put_aside();
    void bring_back(const std::string& name);
    void fill(File& file, const std::string& name, const std::string& text, std::string_view target);

    std::function<void(CodeView&)> equip_;
    std::string name_;
    Files kernel_;
    Files references_;
    std::list<std::pair<std::string, Files>> aside_;  ///< the latest last
};

}  // namespace evokernel::ui

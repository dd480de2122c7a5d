#include "ui/editor/source_tabs.h"

#include "core/base/files.h"
#include "ui/models/findings.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostPutAside = 30;

}  // namespace

SourceTabs::SourceTabs(std::function<void(CodeView&)> equip) : equip_(std::move(equip)) {
    setDocumentMode(true);
    setTabBarAutoHide(true);
    setTabPosition(South);
}

void SourceTabs::resize(Files& files, std::size_t count, int first_tab) {
    for (; files.size() > count; files.pop_back()) delete files.back().view;
    while (files.size() < count) {
        auto* view = new CodeView;
        view->setAccessibleName("source");
        equip_(*view);
        insertTab(first_tab + static_cast<int>(files.size()), view, "");
        files.push_back({"", view});
    }
}

void SourceTabs::fill(File& file, const std::string& name, const std::string& text, std::string_view target) {
    auto& view = *file.view;
    file.name = name;
    setTabText(indexOf(&view), caption(qt(fs::path(name).filename().string())));
    setTabToolTip(indexOf(&view), tool_tip(qt(name)));
    const int top = view.top_line();
    if (view.show_source(text, language_of(name, target)))
        view.go_to_line(view.first_line_of_interest(), 0);
    else
        view.scroll_to(top);
}

void SourceTabs::put_aside() {
    const auto has_history = [](const File& file) {
        return file.view->isUndoAvailable() || file.view->isRedoAvailable();
    };
    if (std::ranges::none_of(kernel_, has_history)) return;
    for (const auto& file : kernel_) removeTab(indexOf(file.view));
    aside_.emplace_back(name_, std::exchange(kernel_, {}));
    if (aside_.size() <= kMostPutAside) return;
    resize(aside_.front().second, 0, 0);
    aside_.pop_front();
}

void SourceTabs::bring_back(const std::string& name) {
    const auto found = std::ranges::find(aside_, name, [](const auto& each) { return each.first; });
    if (found == aside_.end()) return;
    resize(kernel_, 0, 0);
    kernel_ = std::move(found->second);
    aside_.erase(found);
    for (int tab = 0; const auto& file : kernel_) insertTab(tab++, file.view, "");
}

void SourceTabs::show_kernel(const std::string& name, const ProjectFiles& files, std::string_view target) {
    const bool had_focus = isAncestorOf(window()->focusWidget());
    const bool shows_reference = !kernel_.empty() && currentIndex() >= std::ssize(kernel_);
    const auto showing = count() == 0 ? "" : file_of(view());
    // An edit that has been verified goes on as the attempt that it became.
    const bool goes_on = std::ranges::equal(kernel_, files, [](const File& file, const auto& entry) {
        return file.view->source() == entry.second;
    });
    if (name != name_ && !goes_on) {
        put_aside();
        bring_back(name);
    }
    name_ = name;
    resize(kernel_, files.size(), 0);
    for (std::size_t i = 0; const auto& [file, text] : files) fill(kernel_[i++], file, text, target);
    if (shows_reference || kernel_.empty()) return;
    setCurrentWidget(view_of(files.contains(showing) ? showing : ""));
    if (had_focus) view().setFocus();
}

void SourceTabs::show_references(const ProjectFiles& files, std::string_view target) {
    resize(references_, files.size(), static_cast<int>(kernel_.size()));
    for (std::size_t i = 0; const auto& [file, text] : files) {
        references_[i].view->setReadOnly(true);
        fill(references_[i++], file, text, target);
    }
}

void SourceTabs::add_reference(const std::string& file, const std::string& text, std::string_view target) {
    resize(references_, references_.size() + 1, static_cast<int>(kernel_.size()));
    references_.back().view->setReadOnly(true);
    fill(references_.back(), file, text, target);
}

CodeView* SourceTabs::view_of(std::string_view file) const {
    for (const auto* files : {&kernel_, &references_}) {
        for (const auto& [name, view] : *files) {
            if (file.empty() ? name.starts_with("op_kernel/") : names_file(file, name)) return view;
        }
    }
    return file.empty() && !kernel_.empty() ? kernel_.front().view : nullptr;
}

std::string SourceTabs::file_of(const CodeView& view) const {
    const auto found = std::ranges::find(kernel_, &view, &File::view);
    return found == kernel_.end() ? "" : found->name;
}

}  // namespace evokernel::ui

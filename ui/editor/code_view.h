#pragma once

#include <Qsci/qsciscintilla.h>

#include "core/domain/verdict.h"

namespace evokernel::ui {

enum class Language { Cpp, AscendC, Cuda, Python, Schedule, Plain };

/// By a file's name, or else by the target that it is for.
Language language_of(std::string_view file, std::string_view target);

/// Highlighted source in the window's theme, with marks on its lines.
class CodeView : public QsciScintilla {
public:
    enum Marker {
        ErrorMark,
        WarningMark,
        AddedLine,
        RemovedLine,
        FillerLine,
        PartLine,
        Breakpoint,
        PausedLine,
        PausedMark
    };

    CodeView();

    /// Clears the marks. Unless the text is the same, replaces it and its undo history, and gives true.
    bool show_source(const std::string& source, Language language);
    std::string source() const;

    /// Replaces the text in a way that can be undone, and stays where it is.
    void replace_source(const std::string& source);

    void allow_folding();

    Language language() const { return language_; }
    int cursor_line() const;

    /// QScintilla crashes if it opens a list at a point that is on no screen.
    bool can_pop_up() const;

    /// Comments the selected lines out, or back in.
    void toggle_comment();

    /// Puts `marker` on these lines, counted from 1, and on no other.
    void mark_only(Marker marker, const std::vector<int>& lines);
    std::vector<int> lines_with(Marker marker) const;

    /// Those of findings, costs and differences.
    void clear_marks();
    void mark(const Finding& finding);

    /// Shows each line's share of the cycles beside it. Lines count from 1.
    void show_costs(const std::map<int, double>& shares);

    /// Puts text of the caller's in place of the line numbers.
    void label_line(int line, const QString& label);

    /// Tints some characters of a line, counted from 0.
    void highlight(int line, int from, int to, Marker kind);

    /// Generated kernels start with their helpers, and the part worth reading comes at this line.
    int first_line_of_interest() const;

    /// The line at the top, which stays there whatever annotations come above it.
    int top_line() const;
    void scroll_to(int line);

    /// Moves the cursor to a line, counted from 0, and scrolls so that it is near the top.
    void go_to_line(int line, int lines_above = 4);
    /// The same, but it scrolls only if it must.
    void reveal_line(int line);

    /// Scrolls sideways, if need be, so that a column and what follows it can be read.
    void reveal_column(int column);

private:
    void paint_theme();

    Language language_ = Language::Cpp;
    bool has_marks_ = false;
    QsciLexer* cpp_;
    QsciLexer* python_;
};

}  // namespace evokernel::ui

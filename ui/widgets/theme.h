#pragma once

#include <QColor>
#include <QFont>

#include "core/domain/verdict.h"

namespace evokernel::ui {

enum class Theme { Light, Dark };
constexpr auto enum_names(Theme) { return std::array{"light", "dark"}; }

/// The colours that carry meaning. None carries it alone: each goes with a symbol or a word.
struct Colours {
    QColor text, muted, paper, window, line;
    QColor good, bad, warning, accent, violet, teal;

    /// A wash of `colour` that text can be read on.
    QColor tint(const QColor& colour, double strength = 0.16) const;
};

const Colours& colours();

/// One of the colours, in whichever theme is current.
using Role = QColor Colours::*;

/// Every widget then gets a QEvent::PaletteChange.
void apply_theme(Theme theme);
Theme current_theme();

QFont code_font();
QFont bold_font();

QString symbol_of(GateStatus status);
Role role_of(GateStatus status);
QColor colour_of(GateStatus status);

}  // namespace evokernel::ui

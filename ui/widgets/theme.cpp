#include "ui/widgets/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

namespace evokernel::ui {
namespace {

Theme theme_in_use = Theme::Light;

/// Fusion outlines a check box in a shade of the window, which is lost on a dark one.
class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (theme_in_use != Theme::Dark ||
            (element != PE_IndicatorCheckBox && element != PE_IndicatorItemViewItemCheck))
            return;
        painter->save();
        painter->setPen(colours().muted);
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

QPalette palette_of(const Colours& of, bool is_dark) {
    const auto button = is_dark ? of.window.lighter(125) : of.window.lighter(102);
    QPalette palette(button, of.window);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, of.text);
        palette.setColor(QPalette::Disabled, role, of.tint(of.text, 0.42));
    }
    palette.setColor(QPalette::Base, of.paper);
    palette.setColor(QPalette::Disabled, QPalette::Base, of.window);
    palette.setColor(QPalette::AlternateBase, of.tint(of.text, 0.03));
    palette.setColor(QPalette::ToolTipBase, of.paper);
    palette.setColor(QPalette::PlaceholderText, of.tint(of.text, 0.5));
    // A light selection, so that the colours of gates and values can still be read in it.
    palette.setColor(QPalette::Highlight, of.tint(of.accent, is_dark ? 0.34 : 0.26));
    palette.setColor(QPalette::HighlightedText, of.text);
    palette.setColor(QPalette::Link, of.accent);
    palette.setColor(QPalette::Mid, of.line);
    palette.setColor(QPalette::Disabled, QPalette::Light, of.window);
    return palette;
}

}  // namespace

QColor Colours::tint(const QColor& colour, double strength) const {
    const auto mix = [&](int from, int to) { return qRound(from + strength * (to - from)); };
    return {mix(paper.red(), colour.red()), mix(paper.green(), colour.green()),
            mix(paper.blue(), colour.blue())};
}

const Colours& colours() {
    static const Colours light{0x1f2328, 0x656d76, 0xffffff, 0xf3f4f6, 0xd5d9de, 0x17753a,
                               0xc62a30, 0x946200, 0x1f63c6, 0x7a45c9, 0x0f7580};
    static const Colours dark{0xdfe3e8, 0x959da8, 0x1b1e23, 0x282c33, 0x40464f, 0x58c47c,
                              0xf4807a, 0xdcae4b, 0x6cabf5, 0xbd9af7, 0x52c2c9};
    return theme_in_use == Theme::Dark ? dark : light;
}

void apply_theme(Theme theme) {
    theme_in_use = theme;
    // Native styles ignore much of a palette.
    if (dynamic_cast<OutlinedFusion*>(QApplication::style()) == nullptr)
        QApplication::setStyle(new OutlinedFusion);
    const auto palette = palette_of(colours(), theme == Theme::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

Theme current_theme() { return theme_in_use; }

QFont code_font() {
    auto font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QFont().pointSizeF());
    return font;
}

QFont bold_font() {
    QFont font;
    font.setBold(true);
    return font;
}

QString symbol_of(GateStatus status) {
    return status == GateStatus::Passed ? "✓" : status == GateStatus::Failed ? "✗" : "–";
}

Role role_of(GateStatus status) {
    return status == GateStatus::Passed   ? &Colours::good
           : status == GateStatus::Failed ? &Colours::bad
                                          : &Colours::muted;
}

QColor colour_of(GateStatus status) { return colours().*role_of(status); }

}  // namespace evokernel::ui

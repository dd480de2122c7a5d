#pragma once

#include <QMainWindow>

#include <set>

#include "ui/session/session.h"
#include "ui/widgets/widgets.h"

class QDockWidget;

namespace evokernel::ui {

/// A page or a dock.
struct Panel {
    QString name;
    QString title;
    QString keys;
    QWidget* widget = nullptr;
};

/// What the window is laid out for.
enum class Purpose { Steer, Explain, Debug };
constexpr auto enum_names(Purpose) { return std::array{"steer", "explain", "debug"}; }

/// The panels around the page. One shows if it is wanted, by the layout or the user, and has something to
/// show.
class Docks : public QObject {
public:
    Docks(QMainWindow& window, Session& session);

    const std::vector<Panel>& panels() const { return panels_; }
    Purpose purpose() const { return purpose_; }
    void arrange(Purpose purpose);

    /// Even if it is empty, until the selection moves.
    void reveal(const QString& name);

    /// Hides them all for a while, or brings them back.
    void put_away(bool are_away);

    void save() const;

    /// False if nothing was saved.
    bool restore();

private:
    using Predicate = std::function<bool()>;

    /// A dock as it was when it had last something to show.
    struct AsLeft {
        bool was_in_front = false;
        int width = 0;
        QList<QDockWidget*> column;  ///< it and those above and below it
        QList<int> heights;
    };

    void add(const Panel& panel, Predicate has_content);
    QDockWidget* dock(const QString& name) const;
    AsLeft as_it_is(const QDockWidget& one) const;
    void show_wanted();
    void fit_sizes();
    void tidy_titles();
    void follow_own_verdict();

    QMainWindow& window_;
    Session& session_;
    std::vector<Panel> panels_;
    std::map<QString, Predicate> has_content_;
    Purpose purpose_ = Purpose::Steer;
    std::set<QString> wanted_;
    std::set<QString> revealed_;
    std::set<QString> unsized_;  ///< the first docks of groups that have yet to show
    std::map<QDockWidget*, AsLeft> left_;
    std::optional<QByteArray> put_away_;
    Act show_soon_ = debounce(*this, 0, [this] { show_wanted(); });
    Act tidy_soon_ = debounce(*this, 0, [this] { tidy_titles(); });
};

}  // namespace evokernel::ui

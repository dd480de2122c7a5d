#include <QTabWidget>

#include "core/backend/target.h"
#include "core/domain/varying.h"
#include "ui/inspection/assembly_view.h"
#include "ui/inspection/breakdown_view.h"
#include "ui/inspection/timeline_view.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostCompared = 200;

/// One kernel's profile at one size: from its verdict if that has all of it, and otherwise from a run.
class ProfiledKernel : public QObject {
public:
    ProfiledKernel(Session& session, Act changed) : session_(session), changed_(std::move(changed)) {}

    /// `attempt` is whole, or null. Without `may_run` it makes do with the verdict.
    void follow(const Attempt* attempt, bool may_run) {
        const bool is_timed =
            attempt != nullptr && attempt->verdict.latency && !attempt->verdict.awaits_timing();
        const auto& sizes = session_.selection.sizes();
        const auto key =
            is_timed ? attempt->problem + format_sizes(sizes) + attempt->candidate.source.text() : "";
        if (std::exchange(key_, key) != key) {
            session_.forget(this);
            profile.reset();
            failure.clear();
            is_running = lacks_run = false;
            if (is_timed) take_recorded(*attempt->verdict.latency, sizes);
        }
        if (!lacks_run || !may_run || std::exchange(is_running, true)) return;
        session_.ask(requests::Profiling{{session_.selection.problem()->problem, attempt->candidate.source,
                                          sizes, "", attempt->verdict.settings}},
                     this, [this](requests::Profiling& made) {
                         if (made.profile) profile = made.profile;
                         failure = made.failure;
                         is_running = lacks_run = false;
                         changed_();
                     });
    }

    double end_us() const {
        return has_timeline() ? std::ranges::max(profile->run.launches, {}, &WholeRun::Launch::end_us).end_us
                              : 0;
    }
    bool has_timeline() const { return profile && !profile->run.launches.empty(); }

    std::shared_ptr<const CallProfile> profile;
    std::string failure;
    bool lacks_run = false;
    bool is_running = false;

private:
    void take_recorded(Latency latency, const Sizes& sizes) {
        const bool is_of_size =
            sizes.empty() || latency.by_size.empty() || latency.by_size.back().sizes == sizes;
        lacks_run = !is_of_size || latency.kind == LatencyKind::Modelled;
        if (!latency.by_size.empty()) latency.microseconds = latency.by_size.back().microseconds;
        if (is_of_size) profile = std::make_shared<const CallProfile>(CallProfile{std::move(latency)});
    }

    Session& session_;
    Act changed_;
    std::string key_;
};

QString key_of_pipes() {
    QString key;
    for (const auto* pipe : {"copy_in", "vector", "scalar", "copy_out"})
        key += QString("<b style='color:%1'>■</b>&nbsp;%2 &nbsp;")
                   .arg(colour_of_pipe(pipe).name(), pipe == std::string_view("vector") ? "compute" : pipe);
    return key + QString("<b style='color:%1'>━</b>&nbsp;stall").arg(colours().bad.name());
}

class ProfilePage : public QWidget {
public:
    explicit ProfilePage(Session& session) : session_(session) {
        tabs_->setObjectName("profile_tabs");
        tabs_->setDocumentMode(true);
        tabs_->setTabPosition(QTabWidget::South);
        tabs_->addTab(make_timelines(), "Timeline");
        tabs_->addTab(breakdown_, "Parts and resources");
        tabs_->addTab(make_assembly_view(session), "Assembly");
        against_->setMinimumContentsLength(18);
        heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        auto* top = make_row({heading_, run_, against_});
        static_cast<QBoxLayout*>(top->layout())->setStretch(0, 1);
        stack(*this, {top, tabs_}, tabs_);
        session.on<VerdictShown, SizeChosen, events::StateChanged>(this, stale_);
        session.on<PartSelected>(this, [this] { show_part(true); });
        connect(against_, &QComboBox::activated, this, stale_);
    }

private:
    enum Tab { kTimeline, kBreakdown, kAssembly };

    QWidget* make_timelines() {
        auto* page = new QWidget;
        const auto button = [&](const QString& name, const QString& text, const QString& keys,
                                const QString& meaning, const Act& act) {
            return make_button(make_action(*page, name, text, keys, meaning, act));
        };
        auto* both = make_splitter(Qt::Vertical, timeline_, other_timeline_, {100, 100});
        key_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        auto* tools = make_row(
            {key_,
             button("zoom_in", "+", "+", "Zoom in. Or drag across a stretch, or turn the wheel with Ctrl",
                    [this] { timeline_->zoom(2); }),
             button("zoom_out", "−", "-", "Zoom out", [this] { timeline_->zoom(0.5); }),
             button("zoom_all", "All", "Home", "Show the whole call",
                    [this] { timeline_->show_times(0, HUGE_VAL); })},
            2);
        static_cast<QBoxLayout*>(tools->layout())->setStretch(0, 1);
        stack(*page, {both, tools}, both);
        timeline_->on_click = [this](const SourceLine& place) {
            session_.publish(PanelWanted{"editor", place.line, place.file});
        };
        for (const auto& [one, other] :
             {std::pair{timeline_, other_timeline_}, std::pair{other_timeline_, timeline_}}) {
            one->on_moved = [this, one = one, other = other] {
                if (std::exchange(is_aligning_, true)) return;
                other->show_times(one->shown_times().first, one->shown_times().second);
                is_aligning_ = false;
            };
        }
        return page;
    }

    void list_rivals(const ProblemRecord& record) {
        const auto chosen = against_->currentData();
        against_->clear();
        against_->addItem("Compare with…", "");
        for (auto i = record.attempts.size(); i-- > 0 && std::cmp_less(against_->count(), kMostCompared);) {
            const auto& attempt = record.attempts[i];
            if (attempt.verdict.latency && !attempt.verdict.awaits_timing() &&
                (session_.work.shows_try() || std::cmp_not_equal(i, session_.selection.place().attempt)))
                against_->addItem(
                    qformat("#{}, {}", attempt.number,
                            format_duration(session_.selection.microseconds_of(*attempt.verdict.latency))),
                    qt(attempt.commit));
        }
        against_->setCurrentIndex(std::max(against_->findData(chosen), 0));
    }

    void refresh(bool is_asked_to_run) {
        const auto* record = session_.selection.problem();
        if (record != nullptr && !against_->view()->isVisible()) list_rivals(*record);
        const auto rival = against_->currentData().toString().toStdString();
        if (rival.empty()) rival_.reset();
        if (!rival.empty() && (!rival_ || rival_->commit != rival)) {
            return session_.ask(requests::Attempts{{session_.outline(*session_.find(rival))}}, this,
                                [this](auto& read) {
                                    rival_ = std::move(read.attempts.front());
                                    stale_();
                                });
        }
        // A run of its own would disturb the search's timings.
        const auto state = session_.state();
        const bool may_run =
            is_asked_to_run || state == events::RunState::Idle || state == events::RunState::Paused;
        own_.follow(session_.work.shown(), may_run);
        other_.follow(rival_ ? &*rival_ : nullptr, may_run);
        show_profiles();
    }

    QString describe() const {
        if (!own_.profile && !own_.lacks_run && own_.failure.empty())
            return "Select a feasible attempt to see where its time goes.";
        QString text;
        if (own_.profile) {
            const auto& latency = own_.profile->latency;
            const auto& problem = session_.selection.problem()->problem;
            const auto sizes =
                session_.selection.sizes().empty() ? call_sizes(problem) : session_.selection.sizes();
            text = qformat("{} {} on {}{}. The bottleneck is {}.", format_duration(latency.microseconds),
                           name_of(latency.kind), latency.device,
                           sizes.empty() ? "" : ", at " + format_sizes(sizes), latency.profile.bottleneck);
        }
        if (other_.profile)
            text += qformat(
                " #{} takes {}{}.", rival_->number, format_duration(other_.profile->latency.microseconds),
                other_.has_timeline()                                   ? ", and is the lower timeline"
                : other_.profile->latency.kind == LatencyKind::Measured ? ", but was timed at another moment"
                                                                        : "");
        if (own_.is_running || other_.is_running) return text + " Running it for the rest…";
        if (own_.lacks_run || other_.lacks_run) return text + " The rest waits until the search rests.";
        const auto& failure = own_.failure.empty() ? other_.failure : own_.failure;
        return failure.empty() ? text : text + " It could not be run: " + qt(abridge(failure, 300));
    }

    void show_profiles() {
        const auto& target = find_target(session_.target());
        const bool had_timeline = tabs_->isTabVisible(kTimeline);
        tabs_->setTabVisible(kTimeline, target.emulator != nullptr);
        tabs_->setTabVisible(kAssembly, target.runs_on_processors());
        if (had_timeline != tabs_->isTabVisible(kTimeline))
            tabs_->setCurrentIndex(had_timeline ? kBreakdown : kTimeline);
        heading_->setText(describe());
        key_->setText(key_of_pipes());
        run_->setVisible((own_.lacks_run && !own_.is_running) || (other_.lacks_run && !other_.is_running));
        allow_unless(*against_,
                     because(against_->count() < 2, "This task has no other kernel that was timed."));
        const double whole = std::max(own_.end_us(), other_.end_us());
        other_timeline_->setVisible(other_.has_timeline());
        is_aligning_ = true;
        other_timeline_->show_run(other_.profile, whole);
        is_aligning_ = false;
        timeline_->show_run(own_.profile, whole);
        timeline_->on_moved();
        breakdown_->show_latency(own_.profile ? &own_.profile->latency : nullptr,
                                 other_.profile ? &other_.profile->latency : nullptr,
                                 rival_ ? qformat("#{}", rival_->number) : "");
        show_part(false);
    }

    void show_part(bool zooms) {
        const auto lines_in = [this](const Attempt* attempt) {
            return attempt == nullptr
                       ? std::pair(0, 0)
                       : lines_of_part(attempt->candidate.source.text(), session_.parts.selected_name());
        };
        timeline_->pick_lines(lines_in(session_.work.shown()));
        other_timeline_->pick_lines(lines_in(rival_ ? &*rival_ : nullptr));
        if (!zooms) return;
        const auto [start, end] = timeline_->times_of_picked();
        const auto [shown_start, shown_end] = timeline_->shown_times();
        const bool is_easily_seen =
            shown_start <= start && end <= shown_end && end - start > (shown_end - shown_start) / 25;
        if (end > start && !is_easily_seen) timeline_->show_times(2 * start - end, 2 * end - start);
    }

    Session& session_;
    std::optional<Attempt> rival_;
    bool is_aligning_ = false;
    QLabel* heading_ = make_label("profile_heading");
    QLabel* key_ = new QLabel;
    QComboBox* against_ = make_choice("profile_against", {});
    QToolButton* run_ =
        make_button(make_action(*this, "profile_now", "Run it now", "",
                                "This may disturb a timing that is under way", [this] { refresh(true); }));
    QTabWidget* tabs_ = new QTabWidget;
    TimelineView* timeline_ = new TimelineView("timeline");
    TimelineView* other_timeline_ = new TimelineView("other_timeline");
    BreakdownView* breakdown_ = new BreakdownView(session_);
    Act stale_ = refresh_lazily(*this, [this] { refresh(false); });
    ProfiledKernel own_{session_, stale_};
    ProfiledKernel other_{session_, stale_};
};

}  // namespace

QWidget* make_profile_page(Session& session) { return new ProfilePage(session); }

}  // namespace evokernel::ui

#pragma once

#include <QObject>

#include "core/service/events.h"

namespace evokernel::ui {

class Session;

/// One row of the attempts tree: a problem, or one of its attempts.
struct Place {
    int problem = -1;
    int attempt = -1;

    bool operator==(const Place&) const = default;
};

// What a Selection publishes.
struct Selected {};
struct ItemSelected {};
struct FollowingChanged {};
struct SizeChosen {};

/// The problem, attempt and memory item that every panel shows. It moves to an attempt once that has been
/// read, so what it gives is always whole.
class Selection : public QObject {
public:
    explicit Selection(Session& session);

    Place place() const { return place_; }
    const ProblemRecord* problem() const;
    const Attempt* attempt() const { return attempt_ ? &*attempt_ : nullptr; }
    const std::string& item() const { return item_; }

    /// One of the problem's listed sizes, or none for their mean.
    const Sizes& sizes() const { return sizes_; }
    void choose_sizes(Sizes sizes);

    /// A latency at that size, and what it is: "at tokens=8", "as the mean of 3 sizes", or nothing.
    double microseconds_of(const Latency& latency) const;
    std::string describe_sizes(const Latency& latency) const;

    /// As `describe_result`, at that size.
    std::string describe_result(const Verdict& verdict) const;

    void select(const Attempt& whole);

    /// These select as a user does, which ends following.
    void go_to(Place place);
    void move_by(int attempts);

    /// Also brings the item's panel forward.
    void open_item(const std::string& item);

    /// While following, the selection moves to each new attempt of the selected problem.
    bool is_following() const { return is_following_; }
    void set_following(bool following);

    /// The next task that is added, or attempt that is made, is selected unless the user has moved on.
    void await_task() { awaits_task_ = true; }
    void await_attempt() { awaits_attempt_ = true; }

private:
    void select(Place place);
    void show(Place place, std::optional<Attempt> attempt);

    Session& session_;
    Place place_;
    Place wanted_;  ///< differs while its attempt is being read
    std::optional<Attempt> attempt_;
    std::string item_;
    Sizes sizes_;
    bool is_following_ = true;
    bool awaits_task_ = false;
    bool awaits_attempt_ = false;
};

}  // namespace evokernel::ui

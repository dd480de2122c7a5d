#include "app/mcp/session.h"

#include "app/cli/output.h"
#include "core/service/roles.h"

namespace evokernel::mcp {
namespace {

/// Gives prompts their size and attempts their author. The agent calls us, and is never called.
class Agent : public ChatModel {
public:
    std::string name() const override { return kAgent; }
    std::int64_t prompt_tokens() const override { return 16000; }  // agents' hosts cut longer results
    int concurrency() const override { return 1; }
    ChatReply complete(const ChatRequest&, const ChatObserver&, const std::stop_token&) const override {
        throw CallFailure(CallFailure::Kind::Lasting, "an agent answers through submit_kernel");
    }
};

/// It changes with each write, by this program or another.
std::string version_of(const fs::path& workspace) {
    std::string version;
    for (const auto* name : {"workspace.db", "workspace.db-wal", "evokernel.toml"}) {
        std::error_code absent;
        const auto size = fs::file_size(workspace / name, absent);
        if (!absent && size > 0)
            version += fmt::format("{} {};", size,
                                   fs::last_write_time(workspace / name, absent).time_since_epoch().count());
    }
    return version;
}

}  // namespace

Session::Session(const cli::Arguments& arguments) : arguments_(arguments), options_(arguments.engine) {
    options_.agent = std::make_shared<Agent>();
    options_.tool_calls = 0;  // it has the server's own
    roles_from(options_);     // refuses a mistyped model at once
}

std::function<Json(const Call&)> Session::serving(std::function<Json(const Json&)> work) {
    return [this, work = std::move(work)](const Call& call) {
        // Whatever was given a token that has stopped is of no more use.
        const auto end_call = [this] {
            if (stop_.stop_requested()) close();
            call_ = nullptr;
            listener = nullptr;
        };
        call_ = &call;
        try {
            Json result;
            {
                const std::stop_callback pass_on(call.stop,
                                                 [source = stop_]() mutable { source.request_stop(); });
                forget_stale_view();
                result = work(call.arguments);
            }
            end_call();
            return result;
        } catch (...) {
            end_call();
            throw;
        }
    };
}

void Session::close() {
    verifiers_.reset();
    search_.reset();
    view_.reset();
    engine_.reset();
    stop_ = {};
}

void Session::forget_stale_view() {
    if (!engine_ && version_of(options_.workspace) == view_version_) return;
    search_.reset();
    view_.reset();
}

void Session::follow(const Event& event) const {
    const auto* activity = std::get_if<events::Activity>(&event);
    if (activity != nullptr && call_ != nullptr) call_->progress(activity->text);
    if (const auto* note = std::get_if<events::Note>(&event)) cli::Progress().note(note->text);
    if (listener) listener(event);
}

Engine& Session::writer() {
    if (engine_) return *engine_;
    verifiers_.reset();
    auto& engine = engine_.emplace(options_, std::bind_front(&Session::follow, this), stop_.get_token());
    engine.baselines() = baselines;
    return engine;
}

const Records& Session::records() {
    if (engine_) return engine_->records();
    if (view_) return *view_;
    view_version_ = version_of(options_.workspace);
    return view_.emplace(options_.workspace, Workspace::Access::Read,
                         EmbedderObserver{stop_.get_token(), print_notice, [this](auto text) {
                                              follow(events::Activity{std::string(text)});
                                          }});
}

Search& Session::search() {
    if (engine_) return engine_->search();
    if (search_) return *search_;
    const auto method = records().workspace().settings().method;
    return search_.emplace(view_.value(), roles_from(options_), search_options_from(options_, method));
}

TriedAttempt Session::try_out(const ProblemRecord& record, const Submission& submission,
                              const std::string& parent) {
    if (engine_) return engine_->try_out(record.problem.id, submission, parent, {kAgent});
    if (!verifiers_)
        verifiers_.emplace(
            Verifiers::Options{options_.allow_no_sandbox, true, options_.hosts, options_.screens},
            stop_.get_token(),
            [this](const Pool::Message& message) { follow(events::Activity{message.text}); });
    return try_submission(
        {*verifiers_, options_.check, search().roles().auditor.get(), {}, stop_.get_token()}, record,
        submission, record.find(parent), {kAgent});
}

const ProblemRecord& Session::problem_in(const Json& arguments) {
    const auto name = arguments["problem"].get<std::string>();
    std::vector<const ProblemRecord*> meant;
    for (const auto& record : records().outlines()) {
        if (record.problem.id.starts_with(name) || record.problem.task.name == name) meant.push_back(&record);
    }
    if (meant.size() != 1)
        throw InputError("'{}' names {} problems; use an id from open_task or list_tasks", name,
                         meant.size());
    return records().problem(meant.front()->problem.id);
}

std::string Session::target_in(const Json& arguments) {
    return find_target(
               arguments.value("target", arguments_.target_or(records().workspace().settings().target)))
        .name;
}

}  // namespace evokernel::mcp

#include "core/service/service.h"

#include "core/memory/shipped.h"
#include "core/memory/values.h"
#include "core/workspace/workspace.h"

namespace evokernel {
namespace {

events::EditsLoaded load_edits(const fs::path& workspace, const EventSink& sink) {
    events::EditsLoaded loaded;
    for (std::error_code absent; const fs::path& file : fs::directory_iterator(workspace / "edits", absent)) {
        try {
            if (file.extension() == ".txt") loaded.edits[file.stem()] = read_file(file);
        } catch (const std::exception& error) {
            sink(events::Failure{error.what()});
        }
    }
    return loaded;
}

/// Fills requests in, over a connection to the workspace that only reads.
class RequestHandler {
public:
    RequestHandler(const fs::path& folder, const EventSink& sink) : folder_(folder), sink_(sink) {}

    void fill_in(requests::Any& request) try {
        std::visit(*this, request);
    } catch (const std::exception& error) {
        sink_(events::Failure{error.what()});
    }

    void operator()(requests::Attempts& request) {
        for (auto& attempt : request.attempts) attempt = workspace().attempt(attempt.commit);
    }

    void operator()(requests::Item& request) {
        if (request.item.code.empty()) request.item.code = workspace().code_of(request.item.id);
        Values values(workspace().settings().method.shipped ? shipped_updates : Values::Earlier());
        for (const auto& [commit, update] : workspace().value_log(request.item.id)) {
            values.apply(update);
            if (update.target == request.target)
                request.history.push_back(
                    {commit, update, values.of(update.item, update.stage, update.target).q});
        }
    }

    void operator()(requests::KeepEdit& request) { unsaved_[request.name] = std::move(request.text); }

    void operator()(requests::SaveTask& request) {
        auto file = workspace().folder() / "tasks" / (request.name + ".py");
        for (int copy = 2; fs::exists(file) && read_file(file) != request.text; ++copy)
            file.replace_filename(fmt::format("{}_{}.py", request.name, copy));
        write_file(file, request.text);
        request.file = file;
    }

    /// An earlier copy may hold work that was never verified.
    void operator()(requests::WriteCopy& request) {
        auto folder = workspace().folder() / "edits" / request.name;
        for (int copy = 2; fs::exists(folder); ++copy)
            folder.replace_filename(fmt::format("{}-{}", request.name, copy));
        for (const auto& [file, text] : request.files) write_file(folder / file, text);
        request.folder = folder;
    }

    void operator()(requests::ReadCopy& request) const {
        ProjectFiles saved;
        for (const auto& [file, text] : request.files) {
            if (!fs::exists(request.folder / file)) return;
            saved[file] = read_text_file(request.folder / file);
        }
        request.files = std::move(saved);
    }

    /// What fails is tried again with the next edit, and on closing.
    void save_edits() try {
        for (const auto& [name, text] : unsaved_) {
            const auto file = folder_ / "edits" / (name + ".txt");
            text ? write_file(file, *text) : void(fs::remove(file));
        }
        unsaved_.clear();
    } catch (const std::exception& error) {
        sink_(events::Failure{
            fmt::format("Your edit could not be saved, and will be lost on closing: {}", error.what())});
    }

private:
    const Workspace& workspace() {
        return workspace_ ? *workspace_ : workspace_.emplace(folder_, Workspace::Access::Read);
    }

    const fs::path& folder_;
    const EventSink& sink_;
    std::optional<Workspace> workspace_;
    std::map<std::string, std::optional<std::string>> unsaved_;
};

}  // namespace

Service::Service(const EngineOptions& options, const EventSink& sink)
    : thread_([=, this](const std::stop_token& closing) { serve(options.workspace, sink, closing); }),
      engine_(options, [sink](const Event& event) {
          if (const auto* opened = std::get_if<events::Opened>(&event))
              sink(load_edits(opened->workspace, sink));
          sink(event);
      }) {}

void Service::ask(int ticket, requests::Any request) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({ticket, std::move(request)});
    asked_.notify_one();
}

void Service::serve(const fs::path& folder, const EventSink& sink, const std::stop_token& closing) {
    RequestHandler handler(folder, sink);
    for (bool is_last = false; !is_last;) {
        std::unique_lock lock(mutex_);
        is_last = !asked_.wait(lock, closing, [this] { return !waiting_.empty(); });
        auto batch = std::exchange(waiting_, {});
        lock.unlock();
        bool has_edits = is_last;
        for (auto& each : batch) {
            has_edits = has_edits || std::holds_alternative<requests::KeepEdit>(each.request);
            handler.fill_in(each.request);
            sink(std::move(each));
        }
        if (has_edits) handler.save_edits();  // once, however many keys were typed
    }
}

}  // namespace evokernel

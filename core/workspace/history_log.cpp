#include "core/workspace/history_log.h"

#include <git2.h>

#include "core/workspace/git_object.h"
#include "core/workspace/history.h"

namespace evokernel {

std::vector<LoggedCommit> latest_commits(const History& history, std::size_t most) {
    std::map<std::string, std::vector<std::string>> branches;
    for (const auto& [name, commit] : history.refs("refs/heads/")) branches[commit].push_back(name);
    Owned<git_revwalk, git_revwalk_free> walk;
    history.check(git_revwalk_new(&walk.pointer, history.repository()));
    git_revwalk_sorting(walk.pointer, GIT_SORT_TIME | GIT_SORT_TOPOLOGICAL);
    history.check(git_revwalk_push_glob(walk.pointer, "refs/*"));
    std::vector<LoggedCommit> log;
    for (git_oid id; log.size() < most && git_revwalk_next(&id, walk.pointer) == 0;) {
        Owned<git_commit, git_commit_free> commit;
        history.check(git_commit_lookup(&commit.pointer, history.repository(), &id));
        const std::string hash = git_oid_tostr_s(&id);
        log.push_back({hash, git_commit_author(commit.pointer)->name, git_commit_time(commit.pointer),
                       git_commit_message(commit.pointer), branches[hash]});
    }
    return log;
}

}  // namespace evokernel

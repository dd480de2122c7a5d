#include <sched.h>
#include <sys/socket.h>

#include <cerrno>

#include "core/execute/confine/confine.h"

// A host that builds this may lack the library. No sandbox then works there.
#ifdef EVOKERNEL_NO_SECCOMP
bool evokernel::confine::restrict_system_calls(bool, bool) {
    errno = ELIBACC;
    return false;
}
#else
#include <seccomp.h>

namespace evokernel::confine {

bool restrict_system_calls(bool may_fork, bool has_local_sockets) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (filter == nullptr) return false;
    const auto refuse = [&](const char* name, int cause = EPERM) {
        // A call that this architecture lacks needs no rule.
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(cause), seccomp_syscall_resolve_name(name), 0);
    };
    const scmp_arg_cmp not_local{0, SCMP_CMP_NE, AF_UNIX, 0};
    seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(socket), has_local_sockets ? 1 : 0,
                           &not_local);
    for (const char* name :
         {"io_uring_setup", "ptrace", "process_vm_readv", "process_vm_writev", "setsid", "setpgid", "unshare",
          "setns", "mount", "keyctl", "add_key", "request_key", "bpf", "perf_event_open", "userfaultfd"}) {
        refuse(name);
    }
    if (!may_fork) {
        for (const char* name : {"fork", "vfork", "kill", "chmod", "fchmodat", "truncate"}) refuse(name);
        refuse("clone3", ENOSYS);  // its flags cannot be inspected; the C library falls back to clone
        const scmp_arg_cmp not_a_thread{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0};
        seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1, &not_a_thread);
    }
    const bool loaded = seccomp_load(filter) == 0;
    seccomp_release(filter);
    return loaded;
}

}  // namespace evokernel::confine
#endif

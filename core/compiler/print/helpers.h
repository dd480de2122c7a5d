#pragma once

#include <string>
#include <vector>

#include "core/domain/parted_source.h"

namespace evokernel::compiler {

/// Gathers the files under resources/kernels that a kernel is written with, and which parts need each.
class Helpers {
public:
    /// For code that is only measured, it need not gather.
    explicit Helpers(bool gathers = true) : gathers_(gathers) {}

    /// What is needed from now on is for that part, or if it is empty, for all.
    void set_user(std::string part) { user_ = std::move(part); }

    /// The namespace into which helpers are pasted from now on, so that one file can serve two kinds of
    /// vector.
    void set_scope(std::string scope) { scope_ = std::move(scope); }

    /// Also needs those that it includes.
    void need(std::string_view file) { need(file, scope_); }
    void need(std::string_view file, const std::string& scope);

    /// By the name that it has in a kernel. Throws Unsupported if there is none such.
    void need_named(std::string_view name);

    /// Each after those that it needs.
    std::vector<PartedSource::Helper> pasted() const;

private:
    struct Entry {
        std::string file;
        std::string scope;
        std::vector<std::string> includes;
        PartedSource::Helper helper;
        bool is_for_all = false;
    };

    bool gathers_;
    std::string user_;
    std::string scope_;
    std::vector<Entry> entries_;
};

}  // namespace evokernel::compiler

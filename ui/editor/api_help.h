#pragma once

namespace evokernel::ui {

class CodeView;
class Session;

/// Gives an editor completion, hover help and F1 from the API templates of the session's target.
void add_api_help(CodeView& view, Session& session);

}  // namespace evokernel::ui

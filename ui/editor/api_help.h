#pragma once

#include <QStringList>

namespace evokernel::ui {

class CodeView;
class Session;

/// Gives an editor completion, hover help and F1 from the API templates of the session's target.
void add_api_help(CodeView& view, Session& session);

/// The calls of `name` that its template spells out.
QStringList documented_calls(const Session& session, const QString& name);

QString word_at_cursor(const CodeView& view);

}  // namespace evokernel::ui

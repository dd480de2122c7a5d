#pragma once

#include "ui/session/session.h"
#include "ui/widgets/widgets.h"

class QStatusBar;

namespace evokernel::ui {

// Each panel follows the session by itself, and knows nothing of the others.
QWidget* make_attempts_panel(Session& session);
QWidget* make_steering_panel(Session& session);
QWidget* make_forecast_panel(Session& session);
QWidget* make_parts_panel(Session& session);
QWidget* make_schedule_panel(Session& session);
QWidget* make_verdict_panel(Session& session);
QWidget* make_retrieval_panel(Session& session);
QWidget* make_item_panel(Session& session);
QWidget* make_curve_panel(Session& session);
QWidget* make_lineage_panel(Session& session);
QWidget* make_findings_panel(Session& session);
QWidget* make_output_panel(Session& session);
QWidget* make_debugger_panel(Session& session);
QWidget* make_mismatch_panel(Session& session);
QWidget* make_transfer_panel(Session& session);
QWidget* make_log_panel(Session& session);

// These share the middle of the window with the editor.
QWidget* make_welcome_page(Session& session);
QWidget* make_diff_page(Session& session);
QWidget* make_prompt_page(Session& session);
QWidget* make_memory_page(Session& session);
QWidget* make_report_page(Session& session);
QWidget* make_profile_page(Session& session);
QWidget* make_tensors_page(Session& session);
QWidget* make_history_page(Session& session);
QWidget* make_help_page(Session& session);

/// Names the selection and its sizes, whichever panels are showing.
QWidget* make_context(Session& session, int height);
/// Chooses among the selected problem's listed sizes, for every panel. It is empty if none varies.
QComboBox* make_size_choice(Session& session);

/// Shows the latest failure or result until it is dismissed.
QWidget* make_banner(Session& session);
QStatusBar* make_status_bar(Session& session);

}  // namespace evokernel::ui

package chat

// Permission modes.
const (
	SayModeUnknown     Say = "mode_unknown"
	SayModePlan        Say = "mode_plan"
	SayModeManual      Say = "mode_manual"
	SayModeEdits       Say = "mode_edits"
	SayModeAuto        Say = "mode_auto"
	SayModePlanAndEdit Say = "mode_plan_and_edit"
	SayModeDontAsk     Say = "mode_dont_ask"
	SayModeBypass      Say = "mode_bypass"

	SayAboutPlan   Say = "about_plan"
	SayAboutManual Say = "about_manual"
	SayAboutEdits  Say = "about_edits"
	SayAboutAuto   Say = "about_auto"

	SayModeIs        Say = "mode_is"
	SayModeSet       Say = "mode_set"
	SayModeNotSet    Say = "mode_not_set"
	SayUsageMode     Say = "usage_mode"
	SayModeLoosening Say = "mode_loosening"
)

package chat

import "slices"

// Mode says how much an agent may do without asking. It is empty if that is not known.
type Mode string

// The modes.
const (
	ModePlan   Mode = "plan"   // it only reads, until a plan is approved
	ModeManual Mode = "manual" // it asks before each change
	ModeEdits  Mode = "edits"  // it edits files without asking
	ModeAuto   Mode = "auto"   // it asks only when its own check finds a risk

	// These can be set only in the agent's own settings, or at its terminal.
	ModePlanAndEdit Mode = "plan_and_edit" // it is told to plan, and could edit files all the same
	ModeDontAsk     Mode = "dont_ask"
	ModeBypass      Mode = "bypass"
)

// ChatModes are those that an agent may let people choose from the chat, from the strictest to the loosest.
var ChatModes = []Mode{ModePlan, ModeManual, ModeEdits, ModeAuto}

// CanBeChosen reports whether m is one of ChatModes.
func (m Mode) CanBeChosen() bool { return slices.Contains(ChatModes, m) }

// MayLoosen reports whether going from another mode to m could let the agent do more.
func (m Mode) MayLoosen(from Mode) bool {
	if m == ModePlan || from == ModeBypass {
		return false
	}
	return slices.Index(ChatModes, m) > slices.Index(ChatModes, from)
}

var modeNames = map[Mode]Say{
	"":              SayModeUnknown,
	ModePlan:        SayModePlan,
	ModeManual:      SayModeManual,
	ModeEdits:       SayModeEdits,
	ModeAuto:        SayModeAuto,
	ModePlanAndEdit: SayModePlanAndEdit,
	ModeDontAsk:     SayModeDontAsk,
	ModeBypass:      SayModeBypass,
}

// InWords is the mode as an argument of a phrase.
func (m Mode) InWords() Arg { return Arg{Phrase: modeNames[m].With()} }

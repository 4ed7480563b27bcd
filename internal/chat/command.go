package chat

import "strings"

// Verb names a chat command.
type Verb string

// The commands. Any other /word is for the agent: one of its skills, or else text.
const (
	VerbHelp     Verb = "help"
	VerbList     Verb = "list"
	VerbAllow    Verb = "allow"
	VerbRevoke   Verb = "revoke"
	VerbNew      Verb = "new"
	VerbAdopt    Verb = "adopt"
	VerbStatus   Verb = "status"
	VerbScreen   Verb = "screen"
	VerbStop     Verb = "stop"
	VerbRestart  Verb = "restart"
	VerbClose    Verb = "close"
	VerbDetach   Verb = "detach"
	VerbClear    Verb = "clear"
	VerbCompact  Verb = "compact"
	VerbModel    Verb = "model"
	VerbCd       Verb = "cd"
	VerbMode     Verb = "mode"
	VerbPlan     Verb = "plan"
	VerbProject  Verb = "project"
	VerbReopen   Verb = "reopen"
	VerbRename   Verb = "rename"
	VerbDiff     Verb = "diff"
	VerbGet      Verb = "get"
	VerbCommands Verb = "commands"
	VerbContext  Verb = "context"
	VerbUsage    Verb = "usage"
	VerbRewind   Verb = "rewind"
	VerbResume   Verb = "resume"
	VerbJoin     Verb = "join"
	VerbMachines Verb = "machines"
	VerbSchedule Verb = "schedule"
	VerbWeb      Verb = "web"
	VerbAgent    Verb = "agent"
)

// Command is a verb and the words that followed it. The zero value means plain text.
type Command struct {
	Verb Verb   `json:"verb"`
	Args string `json:"args,omitempty"`
}

// String is the command as a person would write it.
func (c Command) String() string { return strings.TrimSpace("/" + string(c.Verb) + " " + c.Args) }

// With makes a command of v.
func (v Verb) With(args string) Command { return Command{Verb: v, Args: args} }

// Scope says who carries a command out, and when.
type Scope uint8

// The scopes.
const (
	ScopeFront     Scope = iota + 1 // the front answers it, with no conversation
	ScopeOpening                    // it opens a conversation
	ScopeImmediate                  // it overtakes the messages that wait in its conversation
	ScopeQueued                     // it waits behind them, until the agent is idle
)

// Rules say how a command may be used.
type Rules struct {
	Scope      Scope
	OwnersOnly bool
	TakesArgs  bool
	// OnlyReads says that it changes nothing for the agent, so its order among the messages does not matter.
	OnlyReads bool
	// MayComeFirst says that it can be a conversation's first message, and so opens one as a prompt does.
	MayComeFirst bool
	// TakesPrompt says that its words are for the agent, together with the message's files and quotations.
	TakesPrompt bool
}

var rules = map[Verb]Rules{
	VerbHelp:     {Scope: ScopeFront, TakesArgs: true, OnlyReads: true},
	VerbList:     {Scope: ScopeFront, TakesArgs: true, OnlyReads: true},
	VerbAllow:    {Scope: ScopeFront, TakesArgs: true, OwnersOnly: true},
	VerbRevoke:   {Scope: ScopeFront, TakesArgs: true, OwnersOnly: true},
	VerbProject:  {Scope: ScopeFront, TakesArgs: true},
	VerbJoin:     {Scope: ScopeFront, TakesArgs: true, OnlyReads: true},
	VerbMachines: {Scope: ScopeFront, TakesArgs: true, OnlyReads: true},
	VerbSchedule: {Scope: ScopeFront, TakesArgs: true},
	VerbWeb:      {Scope: ScopeFront, TakesArgs: true, OnlyReads: true},
	VerbNew:      {Scope: ScopeOpening, TakesArgs: true, TakesPrompt: true},
	VerbAdopt:    {Scope: ScopeOpening, TakesArgs: true, OwnersOnly: true},
	VerbStatus:   {Scope: ScopeImmediate, OnlyReads: true},
	VerbScreen:   {Scope: ScopeImmediate, OnlyReads: true},
	VerbStop:     {Scope: ScopeImmediate, TakesArgs: true},
	VerbRestart:  {Scope: ScopeImmediate},
	VerbClose:    {Scope: ScopeImmediate},
	VerbDetach:   {Scope: ScopeImmediate},
	VerbReopen:   {Scope: ScopeImmediate},
	VerbRename:   {Scope: ScopeImmediate, TakesArgs: true, OnlyReads: true},
	VerbDiff:     {Scope: ScopeImmediate, TakesArgs: true, OnlyReads: true, MayComeFirst: true},
	VerbGet:      {Scope: ScopeImmediate, TakesArgs: true, OnlyReads: true, MayComeFirst: true},
	VerbCommands: {Scope: ScopeImmediate, OnlyReads: true, MayComeFirst: true},
	VerbContext:  {Scope: ScopeQueued, OnlyReads: true, MayComeFirst: true},
	VerbUsage:    {Scope: ScopeQueued, OnlyReads: true, MayComeFirst: true},
	VerbRewind:   {Scope: ScopeQueued},
	VerbResume:   {Scope: ScopeQueued, TakesArgs: true, MayComeFirst: true},
	VerbClear:    {Scope: ScopeQueued},
	VerbCompact:  {Scope: ScopeQueued, TakesArgs: true},
	VerbModel:    {Scope: ScopeQueued, TakesArgs: true, MayComeFirst: true},
	VerbAgent:    {Scope: ScopeQueued, TakesArgs: true, MayComeFirst: true},
	VerbCd:       {Scope: ScopeQueued, TakesArgs: true, MayComeFirst: true},
	VerbMode:     {Scope: ScopeQueued, TakesArgs: true, MayComeFirst: true},
	VerbPlan:     {Scope: ScopeQueued, TakesArgs: true, MayComeFirst: true, TakesPrompt: true},
}

// Rules returns the verb's rules. They are zero for a word that is no command.
func (v Verb) Rules() Rules { return rules[v] }

// IsKnown reports whether v names a command.
func (v Verb) IsKnown() bool { return v.Rules().Scope != 0 }

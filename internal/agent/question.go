package agent

import "github.com/botmux/botmux/internal/chat"

// QuestionID names a question for as long as it is open, also across restarts.
type QuestionID string

// Question is something that the agent needs a person to decide. It is the same
// thing whether a hook, a dialog or a protocol request brought it.
type Question struct {
	ID    QuestionID
	State QuestionState
	Kind  QuestionKind
	// Repeatable says that giving an answer twice is harmless, because it cannot reach another question.
	Repeatable bool

	// Asker names the subagent that asks. It is empty if the agent itself does.
	Asker string
	// Lead is what the model wrote just before it asked.
	Lead string
	// Request is what a Permission is for.
	Request Request
	// Heading is set for a Dialog that botmux has words of its own for.
	Heading chat.Say
	// Details show all that the question is about.
	Details []chat.Block

	// Grant is what a person may allow for the rest of the conversation. It is zero if there is no such choice.
	Grant Grant
	// Rules are wider grants that the agent itself suggests, and that it applies by itself.
	Rules []Rule
	// OffersEdits says that Allow can come with AcceptEdits, and AllowTakesWords that it can come with a Reason.
	OffersEdits, AllowTakesWords bool

	// Form has the parts of a Form.
	Form []FormItem
	// Options are the choices of a Dialog or of FolderTrust that may be made from the chat.
	Options []Option
}

// Request sums a permission request up.
type Request struct {
	Action Action
	// Subject is the command, the file's path, the host or the tool's name.
	Subject string
}

// Action is what a request would do.
type Action string

// The actions.
const (
	RunCommand  Action = "command"
	EditFile    Action = "edit"
	ChangeFiles Action = "change" // a patch that edits several files, or moves or deletes one
	WriteFile   Action = "write"
	ReadFile    Action = "read"
	FetchPage   Action = "fetch"
	UseTool     Action = "tool"
)

// Rule allows a whole family of requests.
type Rule struct {
	// Text is the rule in the agent's own syntax. Shown is what it covers, for a person, such as "npm test *".
	Text, Shown string
}

// QuestionState says what can be done about a question now.
type QuestionState uint8

// The states of a question.
const (
	// Arriving can be answered by a standing rule. It may pass before a person could read it.
	Arriving QuestionState = iota
	// Waiting waits for a person.
	Waiting
	// Unreachable is still open, but takes no answer just now. Only its ID is known.
	Unreachable
)

// QuestionKind says how a question is answered.
type QuestionKind string

// The kinds of question.
const (
	Permission  QuestionKind = "permission"   // by Allow or Deny
	Plan        QuestionKind = "plan"         // by Allow or Deny
	Form        QuestionKind = "form"         // by Fill
	Dialog      QuestionKind = "dialog"       // by Choose or Cancel
	FolderTrust QuestionKind = "folder_trust" // as a Dialog, or by Allow
)

// Grant names a set of requests that a person can allow at once. Two requests
// are in the same set if their Directory and Action are the same.
type Grant struct {
	Directory string
	Action    string
	// Scope is how far Action reaches, for the card to say.
	Scope GrantScope
}

// GrantScope is how far a grant reaches within its directory.
type GrantScope string

// The scopes.
const (
	SameCommand GrantScope = "command"
	SameFile    GrantScope = "file"
	SameTool    GrantScope = "tool"
)

// FormItem is one question of a form. A person picks among its options, or writes an answer of their own.
type FormItem struct {
	Text     string
	Multiple bool
	Options  []Option
}

// Option is one choice.
type Option struct {
	// Number identifies the option of a dialog to the agent.
	Number      int
	Label       string
	Description string
	// Meaning is set for an option of a dialog that botmux has words of its own for.
	Meaning chat.Say
	// TakesWords says that choosing this option of a dialog needs words, such as a person's own answer.
	TakesWords bool
}

// Verdict is the kind of an answer.
type Verdict string

// The verdicts.
const (
	Allow  Verdict = "allow"
	Deny   Verdict = "deny"
	Fill   Verdict = "fill"
	Choose Verdict = "choose"
	Cancel Verdict = "cancel"
)

package chat

import "time"

// InputKey identifies an input for ever. For a Lark message it is the message's
// id, and for a click the card's.
type InputKey string

// Principal is the person on whose behalf an input acts, with the rights that
// they have on the conversation's machine.
type Principal struct {
	User UserID `json:"user"`
	// Name is set only in a group, and only if Lark gives one. Its owner chooses it.
	Name string `json:"name,omitempty"`
	// Owner says that the person may use an adopted pane, and name files for the agent to read.
	Owner bool `json:"owner,omitempty"`
	// Approver says that the configuration lets this user approve, though they are no owner.
	Approver bool `json:"approver,omitempty"`
	// Barred says that the machine does not let this person in at all.
	Barred bool `json:"barred,omitempty"`
	// Unattended says that a program or a schedule has sent the input. Its text is only ever a prompt.
	Unattended bool `json:"unattended,omitempty"`
}

// AsUnattended is p with no more than a user's right to talk, whatever p may do in person.
func (p Principal) AsUnattended() Principal {
	return Principal{User: p.User, Name: p.Name, Barred: p.Barred, Unattended: true}
}

// MayApprove reports whether the person may decide what an agent is allowed to do.
func (p Principal) MayApprove() bool { return p.Owner || p.Approver }

// Meets reports whether the person may click a card that has this need.
func (p Principal) Meets(need Need) bool {
	switch {
	case p.Owner:
		return true
	case need == NeedApprover:
		return p.Approver
	case need == NeedUser:
		return !p.Barred
	}
	return false
}

// InputKind says what an input asks of its conversation.
type InputKind string

// The kinds of input.
const (
	InputPrompt  InputKind = "prompt"  // Text is for the agent
	InputCommand InputKind = "command" // Command is to be carried out
	InputClick   InputKind = "click"   // Click was made on one of the conversation's cards
	InputRecall  InputKind = "recall"  // the input About was taken back
	InputExtras  InputKind = "extras"  // Extras were fetched for the input About
)

// Input is one thing that a front hands to a conversation. It says nothing
// of Lark: a host handles a message of a program or a schedule as any other.
type Input struct {
	Key          InputKey       `json:"key"`
	Conversation ConversationID `json:"conversation"`
	Kind         InputKind      `json:"kind"`
	// Created orders the messages of a conversation. It is by the clock of the place where they
	// are written, which was ClockAhead of ours. To tell how long ago that was, use WrittenAt.
	Created    time.Time     `json:"created"`
	ClockAhead time.Duration `json:"clock_ahead,omitempty"`
	// Missed says that the front had to look for the message.
	Missed bool      `json:"missed,omitempty"`
	From   Principal `json:"from"`
	// To is where the replies to this input go.
	To Target `json:"to"`
	// Home is set on the input that opens a conversation. Replies that answer no input go there.
	Home Target `json:"home,omitzero"`

	// Project is set on that input too, if its chat is bound to one.
	Project string `json:"project,omitempty"`
	// Reopens is the closed conversation that a /reopen continues.
	Reopens ConversationID `json:"reopens,omitempty"`

	// OnlyIn, if set, are the only projects in which the input may run.
	OnlyIn []string `json:"only_in,omitempty"`

	Text string `json:"text,omitempty"`
	// Skill is the agent's name for the skill that the first word of Text stands for.
	// IsNoSkill says that this word looks like one, and was found not to be. The host sets both.
	Skill     string `json:"skill,omitempty"`
	IsNoSkill bool   `json:"is_no_skill,omitempty"`
	// HasExtras says that the front can fetch more for this prompt, such as files or a quotation.
	HasExtras bool    `json:"has_extras,omitempty"`
	Command   Command `json:"command,omitzero"`
	// Pick is the running agent that a person chose for /adopt.
	Pick   Pick     `json:"pick,omitempty"`
	Click  Click    `json:"click,omitzero"`
	About  InputKey `json:"about,omitempty"`
	Extras Extras   `json:"extras,omitzero"`
}

// WrittenAt is Created by our clock.
func (i Input) WrittenAt() time.Time { return i.Created.Add(-i.ClockAhead) }

// Pick names one running agent that could be adopted. Only its host can read it.
type Pick string

// Extras are the parts of a message beside its text.
type Extras struct {
	Quoted    []string `json:"quoted,omitempty"`
	Forwarded []string `json:"forwarded,omitempty"`
	// Thread is what was said in a thread before the agent was called into it.
	Thread []string `json:"thread,omitempty"`
	// Files are the paths of the saved attachments.
	Files []string `json:"files,omitempty"`
	// Missing names what could not be read.
	Missing []string `json:"missing,omitempty"`
}

// HasContent reports whether anything could be read.
func (e Extras) HasContent() bool {
	return len(e.Quoted) > 0 || len(e.Forwarded) > 0 || len(e.Thread) > 0 || len(e.Files) > 0
}

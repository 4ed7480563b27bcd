package chat

// Outcome is how a message ended. Every admitted message gets one.
type Outcome string

// How a turn ends, and with it the messages that it served.
const (
	Answered    Outcome = "answered"
	NoAnswer    Outcome = "no_answer"
	Interrupted Outcome = "interrupted"
	RateLimited Outcome = "rate_limited"
	Failed      Outcome = "failed"
)

// How a message that was given to the agent ends without a turn. If it turns up later, it still gets its answer.
const (
	Unconfirmed Outcome = "unconfirmed" // the agent never showed that it has it
	Withdrawn   Outcome = "withdrawn"   // pulled back at the terminal
	Blocked     Outcome = "blocked"     // by a hook of the agent's
	Lost        Outcome = "lost"        // the agent's process ended
)

// How a message ends without being given to the agent as a prompt.
const (
	Obeyed    Outcome = "obeyed"  // it was a command
	OnCard    Outcome = "on_card" // its words answered the agent's open question
	Refused   Outcome = "refused" // and the sender was told why
	TooOld    Outcome = "too_old"
	Overtaken Outcome = "overtaken" // it came after a later message had run
	Recalled  Outcome = "recalled"
	Returned  Outcome = "returned" // by a closed conversation, for the front to route anew
	Stray     Outcome = "stray"    // said in a thread that has no conversation
	Ignored   Outcome = "ignored"  // not for the bot, or from a stranger
	Stranger  Outcome = "stranger" // from a stranger, who was told their id
	Unposted  Outcome = "unposted" // a caller's or a schedule's, which the bot could not post in its chat
)

// MayStillRun reports whether a message with this outcome can yet turn up in a turn.
func (o Outcome) MayStillRun() bool {
	return o == Unconfirmed || o == Withdrawn || o == Blocked || o == Lost
}

// State is what a conversation is doing, as people and scripts are told.
type State string

// The states of an open conversation.
const (
	Asleep     State = "asleep" // it has no process until the next message
	Starting   State = "starting"
	Idle       State = "idle"
	Background State = "background" // no turn runs, but a subagent or a shell does
	Working    State = "working"
	Waiting    State = "waiting" // for a person to answer a question
	Limited    State = "limited"
	Broken     State = "broken" // a fault in botmux or in its stored state has stopped it
)

var stateNames = map[State]Say{
	Asleep:     SayStateAsleep,
	Starting:   SayStateStarting,
	Idle:       SayStateIdle,
	Background: SayStateBackground,
	Working:    SayStateWorking,
	Waiting:    SayStateWaiting,
	Limited:    SayStateLimited,
	Broken:     SayStateBroken,
}

// InWords is the state as an argument of a phrase.
func (s State) InWords() Arg { return Arg{Phrase: stateNames[s].With()} }

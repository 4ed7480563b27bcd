// Package rotation decides which transcript belongs to our Claude process. Claude
// changes to another transcript on /clear, /resume and /branch, which is called a rotation.
// Each Claude process also keeps a pid file, which names the session that it has.
//
// The caller collects Evidence, and Decide says whether to stay, to switch, or
// to abstain because the evidence is ambiguous. It has no I/O, goroutine or clock.
package rotation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

const (
	// quietPeriod is for RuleNewest. Our file must have been unchanged for this long,
	// and the other file must be newer than ours by as much.
	quietPeriod = 8 * time.Second
	// maxTrusted is how many sessions a Trust remembers.
	maxTrusted = 32
)

// Trust is what has been proven about one Claude process. A new process starts with a new Trust.
type Trust struct {
	// Sessions are those that the process is known to have used, oldest first.
	Sessions []transcript.SessionID `json:"sessions,omitempty"`
	// Named and Hooked are the sessions last reported by the pid file and by the SessionStart hook.
	// Only a change in them causes a switch, so we do not return to a session that other evidence has overruled.
	Named  transcript.SessionID `json:"named,omitempty"`
	Hooked transcript.SessionID `json:"hooked,omitempty"`
	// PidFileFollows says that the pid file has been seen to follow a rotation, which it does not in older
	// versions of Claude. It is then preferred to the hook, whose report can be late.
	PidFileFollows bool `json:"tracks,omitempty"`
	// Moved is the time of the last switch. After a /resume, the file that we left is newer than
	// the current one, so writes from before this time are no reason to switch.
	Moved time.Time `json:"moved,omitzero"`
}

// Start is the first Trust of a process that was launched with a session, or whose pid file names it.
func Start(id transcript.SessionID) Trust {
	return Trust{Sessions: []transcript.SessionID{id}, Named: id}
}

// Has reports whether the session is proven to be ours.
func (t Trust) Has(id transcript.SessionID) bool { return slices.Contains(t.Sessions, id) }

// SeesOurMessageIn reports whether a file is proven to hold the message that we wait for.
// The tag is enough in a trusted session. Any other must have the whole text.
func (t Trust) SeesOurMessageIn(f File) bool {
	if t.Has(f.Session) {
		return f.Tagged
	}
	return f.Exact
}

// withSession returns a copy that trusts one more session, and forgets the oldest if there are too many.
func (t Trust) withSession(id transcript.SessionID) Trust {
	if t.Has(id) {
		return t
	}
	excess := max(0, len(t.Sessions)+1-maxTrusted)
	t.Sessions = append(slices.Clone(t.Sessions[excess:]), id)
	return t
}

// Evidence is what could be seen at one moment.
type Evidence struct {
	Now     time.Time
	Current transcript.SessionID
	// Written is when the current file was last written to.
	Written time.Time
	// Named is the session in our process's pid file. It is empty if that file cannot be used.
	Named transcript.SessionID
	// Hooked is the session that our process last reported to the SessionStart hook.
	Hooked transcript.SessionID
	// Files are the other transcripts that were looked at.
	Files []File
	// Claimed are the sessions that other live processes name.
	Claimed []transcript.SessionID
}

// File is another transcript, and what it holds of a message or a task that we wait for.
type File struct {
	Session transcript.SessionID
	Written time.Time
	// Tagged says that a prompt in the file opens with the message's tag.
	Tagged bool
	// Exact says that a prompt in the file is the whole typed text.
	Exact bool
	// EndsOurTask says that the file is newly made, and tells of the end of background work that our process began.
	EndsOurTask bool
}

// Action is the verdict.
type Action uint8

// The verdicts.
const (
	Stay Action = iota
	Switch
	Abstain // several files fit the evidence; the caller stays, and tells the chat
)

// Rule names the evidence behind a verdict.
type Rule string

// The rules, in the order that they are tried.
const (
	RulePidFile     Rule = "pid_file"    // the pid file names a new session
	RuleHook        Rule = "hook"        // the hook reported a new session
	RuleFingerprint Rule = "fingerprint" // a trusted file has our message's tag
	RuleTask        Rule = "task"        // a new file tells of the end of our background work
	RuleExact       Rule = "exact_text"  // an untrusted file has our message's whole text
	RuleNewest      Rule = "newest"      // a trusted file is being written to, and ours is not
)

// Decision is a verdict with its evidence, and the trust to store with it.
type Decision struct {
	Action Action
	Rule   Rule
	To     transcript.SessionID
	Trust  Trust
}

// Decide applies the rules in order. It never switches to an untrusted file just because that file is newer.
func Decide(trust Trust, e Evidence) Decision {
	d := applyRules(trust, e)
	if d.Action == Switch {
		d.Trust.Moved = e.Now
	}
	return d
}

func applyRules(trust Trust, e Evidence) Decision {
	if e.Named != "" && e.Named != trust.Named {
		trust = trust.withSession(e.Named)
		trust.Named = e.Named
		trust.PidFileFollows = true
		if e.Named != e.Current {
			return Decision{Action: Switch, Rule: RulePidFile, To: e.Named, Trust: trust}
		}
	}
	if e.Hooked != "" && e.Hooked != trust.Hooked {
		trust = trust.withSession(e.Hooked)
		trust.Hooked = e.Hooked
		pidFileIsReliable := trust.PidFileFollows && e.Named != ""
		if e.Hooked != e.Current && !pidFileIsReliable {
			return Decision{Action: Switch, Rule: RuleHook, To: e.Hooked, Trust: trust}
		}
	}
	return applyFileRules(trust, e)
}

// applyFileRules goes by the other transcripts, when neither the pid file nor the hook has caused a switch.
func applyFileRules(trust Trust, e Evidence) Decision {
	lastActive := later(e.Written, trust.Moved)
	newestFirst := slices.SortedFunc(slices.Values(e.Files), func(a, b File) int {
		return b.Written.Compare(a.Written)
	})
	var tagged, withTask, exact, newer []transcript.SessionID
	for _, f := range newestFirst {
		if f.Session == e.Current || slices.Contains(e.Claimed, f.Session) {
			continue
		}
		trusted := trust.Has(f.Session)
		hasOurMessage := trust.SeesOurMessageIn(f)
		switch {
		case hasOurMessage && trusted:
			tagged = append(tagged, f.Session)
		case f.EndsOurTask:
			withTask = append(withTask, f.Session)
		case hasOurMessage:
			exact = append(exact, f.Session)
		case trusted && f.Written.Sub(lastActive) >= quietPeriod:
			newer = append(newer, f.Session)
		}
	}

	// RuleNewest is only for a Claude whose pid file is of no help. If a pid file that used to track
	// rotations is gone, Claude is ending, and a write to an earlier session comes from another process.
	lacksPidFile := e.Named == "" && !trust.PidFileFollows
	currentIsQuiet := e.Now.Sub(lastActive) >= quietPeriod
	switch {
	case len(tagged) > 0:
		return Decision{Action: Switch, Rule: RuleFingerprint, To: tagged[0], Trust: trust}
	case len(withTask) > 0:
		oldest := withTask[len(withTask)-1] // the others have tasks of their own, and are found next
		return Decision{Action: Switch, Rule: RuleTask, To: oldest, Trust: trust.withSession(oldest)}
	case len(exact) == 1:
		return Decision{Action: Switch, Rule: RuleExact, To: exact[0], Trust: trust.withSession(exact[0])}
	case len(exact) > 1:
		return Decision{Action: Abstain, Rule: RuleExact, Trust: trust}
	case len(newer) > 0 && lacksPidFile && currentIsQuiet:
		return Decision{Action: Switch, Rule: RuleNewest, To: newer[0], Trust: trust}
	}
	return Decision{Action: Stay, Trust: trust}
}

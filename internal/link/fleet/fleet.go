// Package fleet is the link between a front and hosts on other machines, over NATS JetStream.
//
// The Hub is the front's end, and a Member a host's. A member dials out to the broker, which is
// either built into the front or a cluster of the operator's. Three things cross the link:
//
//   - Inputs and updates go through two JetStream streams, and their files through an object store.
//     The receiver commits each, and then sends a receipt. Until that comes, the sender keeps its row and
//     sends it again. So whatever the broker loses costs only time.
//   - A member greets the front every few seconds. That says who may work there, and that it is awake.
//   - The front asks queries, such as for a list of conversations. They are not stored.
//
// Everything is sealed with the keys of its two ends. The built-in broker also keeps each member to its own
// subjects, but nothing that is read or believed depends on that.
package fleet

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// version is that of the envelopes and of the types of package chat in them. Raise it for any change that the other end would misread.
const version = 1

const (
	// greetEvery is how often a member greets, and awayAfter how long the front goes without that before it says so.
	greetEvery = 2 * time.Second
	awayAfter  = 9 * time.Second
	// heldUpAfter is how long a row may be on its way before its thread is told.
	heldUpAfter = 8 * time.Second
	// callPatience bounds a dial, and each request to the broker or to the other end.
	callPatience = 5 * time.Second
)

// Reason says why one end refuses the other. The values are the same in every version.
type Reason string

// The reasons.
const (
	BadToken     Reason = "bad_token"
	NameTaken    Reason = "name_taken"
	KeyInUse     Reason = "key_in_use"
	NotAMember   Reason = "not_a_member"
	OtherVersion Reason = "other_version"
	NotYours     Reason = "not_yours"
	TooLarge     Reason = "too_large"
	// Failed says that the other end could not do it just now.
	Failed Reason = "failed"
)

// Refusal is an error that crosses the link. Its text names the fix.
type Refusal struct {
	Reason Reason `json:"reason"`
	Text   string `json:"text"`
}

func (r *Refusal) Error() string { return r.Text }

// EndsMembership reports whether the machine cannot go on until a person has acted there.
func (r *Refusal) EndsMembership() bool { return r.Reason == NotAMember || r.Reason == KeyInUse }

func refuse(why Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: why, Text: fmt.Sprintf(format, args...)}
}

// asRefusal is what the other end is told of an error. It returns nil for nil.
func asRefusal(err error) *Refusal {
	if refusal, isRefusal := errors.AsType[*Refusal](err); isRefusal || err == nil {
		return refusal
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return refuse(Failed, "%s", firstLine)
}

func isRefused(err error, why Reason) bool {
	refusal, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal && refusal.Reason == why
}

const howToJoin = "get a new token with /join in the chat, or with `botmux fleet invite`"

package chat

import (
	"slices"
	"strconv"
	"strings"
)

// Origin marks a message that nobody wrote in the chat. botmux has posted it, for a program or for a schedule.
type Origin struct {
	// NewThread opens a conversation under the message, even in a direct chat.
	NewThread bool `json:"new_thread,omitempty"`
	// Conversation, if set, is the only one that the message may go to.
	Conversation ConversationID `json:"conversation,omitempty"`
	// OnlyIn, if set, are the only projects in which it may run.
	OnlyIn []string `json:"only_in,omitempty"`
}

// StartingProject is where a conversation for the message starts, given the project of its chat. o may be nil.
func (o *Origin) StartingProject(ofChat string) string {
	isOfChat := func(name string) bool { return strings.EqualFold(name, ofChat) }
	if o == nil || len(o.OnlyIn) == 0 || slices.ContainsFunc(o.OnlyIn, isOfChat) {
		return ofChat
	}
	return o.OnlyIn[0]
}

// A caller is a program that sends messages by the API or by botmux ask. It has an id
// as a person has, so that it can be the sender of a message and be listed in [access].
const callerPrefix = "caller:"

// CallerID is the id of the caller that has this name.
func CallerID(name string) UserID { return UserID(callerPrefix + name) }

// IsCaller reports whether id was made by CallerID.
func (id UserID) IsCaller() bool { return strings.HasPrefix(string(id), callerPrefix) }

// CallerName undoes CallerID.
func (id UserID) CallerName() string { return strings.TrimPrefix(string(id), callerPrefix) }

type (
	// RequestID names one message of a caller's or of a schedule's, from before it is posted.
	RequestID string
	// ScheduleID is the number by which people name a schedule. None is used twice.
	ScheduleID int64
)

func (id ScheduleID) String() string { return strconv.FormatInt(int64(id), 10) }

package lark

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

// Class says what to do about a failed call.
type Class string

// The classes. After all but Unknown, the call has changed nothing.
const (
	Passing    Class = "passing"     // try again later
	Unknown    Class = "unknown"     // it may have landed: try again with the same uuid
	Parked     Class = "parked"      // nothing helps until a person acts: quota, bot removed, scope, credentials
	AnchorGone Class = "anchor_gone" // the message or thread that the call names is gone
	NoThreads  Class = "no_threads"  // a reply can be made here, but not in a thread
	Audit      Class = "audit"       // the tenant's content audit refused the text
	Refused    Class = "refused"     // this request will never be taken
)

// Error is a failed call. Its text names the fix where there is one.
type Error struct {
	Class Class
	Code  int // Lark's, if it gave one
	Msg   string
	Wait  time.Duration // how long Lark asked us to wait, if it did

	cause error
}

func (e *Error) Error() string {
	text := "lark: " + e.Msg
	if e.Code != 0 {
		text += fmt.Sprintf(" (code %d)", e.Code)
	}
	if fix := meanings[e.Code].fix; fix != "" {
		text += ": " + fix
	}
	return text
}

func (e *Error) Unwrap() error { return e.cause }

// ErrTooBig means that a download is larger than its limit, or than Lark's.
var ErrTooBig = errors.New("the file is too big")

// The codes that are acted on, beyond their class.
const (
	codeNoBot          = 230006
	codeUploadTooBig   = 234006
	codeDownloadTooBig = 234037
	codeRateLimit      = 99991400
)

const (
	fixCredentials = "check lark.app_id, lark.app_secret and lark.domain against the app's Credentials page"
	fixScope       = "grant the scope in the developer console, then publish a new version of the app"
	fixBot         = "enable the Bot feature in the developer console, then publish a new version of the app"
)

// meanings holds every code that is not simply Refused.
var meanings = map[int]struct {
	class Class
	fix   string
}{
	codeRateLimit: {class: Passing},
	230020:        {class: Passing}, // the rate limit of one chat or card
	11232:         {class: Passing}, // the same, by its older code
	99991663:      {class: Passing}, // these three: even a new token was refused
	99991664:      {class: Passing},
	99991671:      {class: Passing},
	1000040350:    {Passing, "the app has 50 connections; stop the other programs that use it"},

	230049: {class: Unknown}, // still being sent
	2200:   {class: Unknown}, // an internal error

	10003:      {Parked, fixCredentials},
	10014:      {Parked, fixCredentials},
	10015:      {Parked, fixCredentials},
	1000040351: {Parked, `the app belongs to the other brand; switch lark.domain between "feishu" and "lark"`},
	99991403:   {Parked, "the tenant's monthly quota of API calls is spent; raise its plan, or wait for the next month"},
	99991672:   {Parked, fixScope},
	230027:     {Parked, fixScope},
	codeNoBot:  {Parked, fixBot},
	230002:     {Parked, "add the bot to the chat again"},
	232009:     {Parked, "the group was dissolved"},
	230013:     {Parked, "add the person to the app's availability range, then publish a new version of the app"},
	230018:     {Parked, "let the bot post in the group's settings"},
	230035:     {Parked, "let the bot post in the group's settings"},

	230011: {class: AnchorGone}, // recalled
	230110: {class: AnchorGone}, // deleted
	230019: {class: AnchorGone}, // the thread
	231003: {class: AnchorGone}, // the message to react to
	230031: {class: AnchorGone}, // a card too old to patch

	230071: {class: NoThreads},
	230072: {class: NoThreads},
	230022: {class: Audit},
	230028: {class: Audit},
}

func refusal(code int, msg string) *Error {
	return &Error{Class: cmp.Or(meanings[code].class, Refused), Code: code, Msg: msg}
}

// answered classifies a response that is not a success. Code 0 means that it is
// not Lark's own, but a gateway's or a proxy's, which says nothing of the content.
func answered(status, code int, msg string) *Error {
	e := refusal(code, cmp.Or(msg, fmt.Sprintf("unexpected response, HTTP %d", status)))
	switch _, known := meanings[code]; {
	case known, status == http.StatusRequestEntityTooLarge:
	case status >= http.StatusInternalServerError, code == 0 && status < http.StatusBadRequest:
		e.Class = Unknown
	case status == http.StatusTooManyRequests, code == 0:
		e.Class = Passing
	}
	return e
}

// unanswered classifies a failure of the network. It drops the URL, which may hold a credential.
func unanswered(err error) *Error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	e := &Error{Class: Unknown, Msg: err.Error(), cause: err}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		e.Class = Passing
		e.Msg += ": check the network, the proxy settings and lark.domain"
	}
	return e
}

// classOf is empty for an error that is not Lark's.
func classOf(err error) Class {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return ""
}

func codeOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return 0
}

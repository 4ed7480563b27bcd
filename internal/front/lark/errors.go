package lark

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Class says what to do about a failed call.
type Class string

// The classes. After all but Unknown, the call has changed nothing.
const (
	Temporary  Class = "temporary"   // try again later
	Unknown    Class = "unknown"     // it may have landed: try again with the same uuid
	Parked     Class = "parked"      // nothing helps until a person acts: quota, bot removed, scope, credentials
	AnchorGone Class = "anchor_gone" // the message or thread that the call names is gone
	NoThreads  Class = "no_threads"  // a reply can be made here, but not in a thread
	Audit      Class = "audit"       // the tenant's content audit refused the text
	Refused    Class = "refused"     // this request will never be taken
	Unfamiliar Class = "unfamiliar"  // a code that we do not know, so a person may or may not be able to mend it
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

// ShutsBotOut reports whether the bot may post nothing in the one chat that the call was for.
func (e *Error) ShutsBotOut() bool {
	return slices.Contains([]int{codeNotInChat, codeDissolved, codeOutOfRange, codeMuted, codeMayNotPost}, e.Code)
}

// LacksScope reports whether the app is denied this kind of call.
func (e *Error) LacksScope() bool { return lacksScope(e) }

// ErrTooBig means that a download is larger than its limit, or than Lark's.
var ErrTooBig = errors.New("the file is too big")

// The codes that this package tests for or makes itself.
const (
	codeInternal       = 2200
	codeNoBot          = 230006
	codeNotInChat      = 230002
	codeOutOfRange     = 230013
	codeMuted          = 230018
	codeNotPermitted   = 230027
	codeMayNotPost     = 230035
	codeDissolved      = 232009
	codeUploadTooBig   = 234006
	codeDownloadTooBig = 234037
	codeRateLimit      = 99991400
	codeBadTenantToken = 99991663
	codeBadAppToken    = 99991664
	codeBadToken       = 99991665
	codeBadAccessToken = 99991671
	codeScopeMissing   = 99991672
)

const (
	fixCredentials = "check lark.app_id, lark.app_secret and lark.domain against the app's Credentials page"
	fixScope       = "run `botmux setup --repair`, or grant the scope in the developer console and publish a new version of the app"
	fixAppOff      = "the app is disabled or not installed; have the tenant's administrator enable it"
	fixBot         = "enable the Bot feature in the developer console, then publish a new version of the app"
)

// meaning is what one of Lark's error codes calls for.
type meaning struct {
	class Class
	fix   string // what the operator can do about it, if anything
}

// meanings holds every code that we know.
var meanings = map[int]meaning{
	codeRateLimit: {class: Temporary},
	230020:        {class: Temporary}, // the rate limit of one chat or card
	11232:         {class: Temporary}, // the same, by its older code
	11233:         {class: Temporary},
	11247:         {class: Temporary},
	232096:        {class: Temporary},
	234019:        {class: Temporary},
	1000040350:    {Temporary, "the app has 50 connections; stop the other programs that use it"},

	// A caller sees these only if a new token was refused too.
	codeBadTenantToken: {class: Temporary},
	codeBadAppToken:    {class: Temporary},
	codeBadToken:       {class: Temporary},
	codeBadAccessToken: {class: Temporary},

	230049:       {class: Unknown}, // still being sent
	codeInternal: {class: Unknown},

	10003:            {Parked, fixCredentials},
	10014:            {Parked, fixCredentials},
	10015:            {Parked, fixCredentials},
	1000040351:       {Parked, `the app belongs to the other brand; switch lark.domain between "feishu" and "lark"`},
	99991401:         {Parked, "add this machine's address to the IP allowlist in the app's Security Settings, or empty that list"},
	99991662:         {Parked, fixAppOff},
	99991673:         {Parked, fixAppOff},
	99991403:         {Parked, "the tenant's monthly quota of API calls is spent; raise its plan, or wait for the next month"},
	codeScopeMissing: {Parked, fixScope},
	codeNotPermitted: {Parked, fixScope},
	codeNoBot:        {Parked, fixBot},
	codeNotInChat:    {Parked, "add the bot to the chat again"},
	codeDissolved:    {Parked, "the group was dissolved"},
	codeOutOfRange:   {Parked, "add the person to the app's availability range, then publish a new version of the app"},
	codeMuted:        {Parked, "let the bot post in the group's settings"},
	codeMayNotPost:   {Parked, "let the bot post in the group's settings"},

	230011: {class: AnchorGone}, // the message was recalled
	230110: {class: AnchorGone}, // the message was deleted
	230019: {class: AnchorGone}, // the thread is gone
	230050: {class: AnchorGone}, // the bot may not see the message
	230111: {class: AnchorGone}, // the message is about to destroy itself
	231003: {class: AnchorGone}, // the message to react to is gone
	230031: {class: AnchorGone}, // the card is too old to patch

	230071: {class: NoThreads},
	230072: {class: NoThreads},
	230022: {class: Audit},
	230028: {class: Audit},

	230001:             {class: Refused}, // a bad parameter, such as a link
	230025:             {class: Refused}, // too long
	230099:             {class: Refused}, // a bad card
	231001:             {class: Refused}, // no such emoji
	231011:             {class: Refused}, // no such reaction
	234001:             {class: Refused}, // a bad upload
	234003:             {class: Refused}, // no such file in the message
	234010:             {class: Refused}, // an empty file
	234011:             {class: Refused}, // not an image
	234043:             {class: Refused}, // this type of message has no files
	codeUploadTooBig:   {class: Refused},
	codeDownloadTooBig: {class: Refused},
}

// errorForCode classifies one of Lark's error codes.
func errorForCode(code int, msg string) *Error {
	return &Error{Class: cmp.Or(meanings[code].class, Unfamiliar), Code: code, Msg: msg}
}

// responseError classifies a response that is not a success.
func responseError(status, code int, msg string) *Error {
	e := errorForCode(code, cmp.Or(msg, fmt.Sprintf("unexpected response, HTTP %d", status)))
	if _, known := meanings[code]; known {
		return e
	}
	// A response without a code is a gateway's or a proxy's. It does not show that Lark would refuse the request.
	fromGateway := code == 0
	switch {
	case status == http.StatusRequestEntityTooLarge:
		e.Class = Refused
	case status >= http.StatusInternalServerError:
		e.Class = Unknown
	case fromGateway && status < http.StatusBadRequest:
		e.Class = Unknown
	case fromGateway, status == http.StatusTooManyRequests:
		e.Class = Temporary
	}
	return e
}

// networkError classifies a failure of the network. It drops the URL, which may hold a credential.
func networkError(err error) *Error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	e := &Error{Class: Unknown, Msg: err.Error(), cause: err}
	if neverConnected(err) {
		e.Class = Temporary
		e.Msg += ": check the network, the proxy settings and lark.domain"
	}
	return e
}

// neverConnected reports whether err shows that the request was not sent at all.
func neverConnected(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// IsTemporary reports whether the same call may work later without anyone's help.
func IsTemporary(err error) bool {
	class := classOf(err)
	return class == Temporary || class == Unknown
}

func lacksScope(err error) bool {
	code := codeOf(err)
	return code == codeScopeMissing || code == codeNotPermitted
}

// classOf returns the class of an *Error, and "" for any other error.
func classOf(err error) Class {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return ""
}

// codeOf returns the code of an *Error, and 0 for any other error.
func codeOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return 0
}

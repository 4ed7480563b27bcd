package route

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Verb names a chat command.
type Verb string

// The commands. Any other /word is text for Claude.
const (
	Help    Verb = "help"
	List    Verb = "list"
	New     Verb = "new"
	Adopt   Verb = "adopt"
	Allow   Verb = "allow"
	Revoke  Verb = "revoke"
	Status  Verb = "status"
	Screen  Verb = "screen"
	Stop    Verb = "stop"
	Restart Verb = "restart"
	Close   Verb = "close"
	Detach  Verb = "detach"
	Clear   Verb = "clear"
	Compact Verb = "compact"
	Model   Verb = "model"
	Cd      Verb = "cd"
)

// Scope says who carries a command out, and when.
type Scope uint8

// The scopes.
const (
	Anywhere Scope = iota + 1 // it needs no conversation
	AtOnce                    // it overtakes the conversation's waiting messages
	InTurn                    // it waits behind them, until Claude is idle
)

var verbs = map[Verb]struct {
	scope Scope
	role  Role
	args  bool
}{
	Help: {Anywhere, User, true}, List: {Anywhere, User, false}, New: {Anywhere, User, true},
	Adopt: {Anywhere, Owner, true}, Allow: {Anywhere, Owner, true}, Revoke: {Anywhere, Owner, true},
	Status: {AtOnce, User, false}, Screen: {AtOnce, User, false}, Stop: {AtOnce, User, true},
	Restart: {AtOnce, User, false}, Close: {AtOnce, User, false}, Detach: {AtOnce, User, false},
	Clear: {InTurn, User, false}, Compact: {InTurn, User, true}, Model: {InTurn, User, true}, Cd: {InTurn, User, true},
}

// Scope is zero for no verb.
func (v Verb) Scope() Scope { return verbs[v].scope }

// Role is the least that a person needs to use the verb.
func (v Verb) Role() Role { return verbs[v].role }

// TakesArgs reports whether words may follow the verb.
func (v Verb) TakesArgs() bool { return verbs[v].args }

// Command is a verb and what followed it. The zero value means plain text.
type Command struct {
	Verb Verb   `json:"verb"`
	Args string `json:"args,omitempty"`
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// ParseCommand reads a command as people type it: in any case, with stray spaces or in full width.
func ParseCommand(text string) Command {
	word, args := cutWord(text)
	name, slashed := strings.CutPrefix(strings.ToLower(width.Fold.String(word)), "/")
	if slashed && name == "" {
		name, args = cutWord(args)
		name = strings.ToLower(width.Fold.String(name))
	}
	if _, known := verbs[Verb(name)]; !slashed || !known {
		return Command{}
	}
	return Command{Verb: Verb(name), Args: args}
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimFunc(text, isBlank)
	if i := strings.IndexFunc(text, isBlank); i >= 0 {
		return text[:i], strings.TrimFunc(text[i:], isBlank)
	}
	return text, ""
}

var quoted = regexp.MustCompile(`^(?s)["“'‘](.+?)["”'’](?:\s+(.*))?$`)

// CutPath splits off the first argument, which may be quoted. The last result says
// that it can only be meant as a path.
func CutPath(args string) (first, rest string, isPath bool) {
	if m := quoted.FindStringSubmatch(args); m != nil {
		return m[1], m[2], true
	}
	first, rest = cutWord(args)
	return first, rest, strings.HasPrefix(first, "/") || strings.HasPrefix(first, "~") || strings.HasPrefix(first, ".") || strings.HasSuffix(first, "/")
}

var modelName = regexp.MustCompile(`^[A-Za-z0-9][\w.:/@\[\]-]{0,199}$`)

// IsModelName reports whether name is one word that can be neither a flag nor a key.
func IsModelName(name string) bool { return modelName.MatchString(name) }

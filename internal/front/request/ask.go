package request

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

const (
	// maxOpen is how many of one caller's requests may be unfinished.
	maxOpen      = 20
	maxKeyLength = 200
	// maxQuoted is how many characters of a caller's words a refusal repeats.
	maxQuoted = 60
)

// Ask is what a caller asks for. It names either a Chat, for a new thread there, or a Conversation.
type Ask struct {
	// Caller is a name in the configuration, or config.LocalCaller.
	Caller string
	// Key, if set, makes a repeat return the first request.
	Key          string
	Text         string
	Chat         chat.ChatID
	Project      string
	Conversation chat.ConversationID
}

// Fault is the kind of thing that is wrong with an Ask.
type Fault uint8

// The faults.
const (
	Malformed Fault = iota + 1
	TooLarge
	Unidentified
	Forbidden
	NotFound
	Ended
	KeyReused
	TooMany
)

// Refusal is an error of the caller's. Its text names the fix.
type Refusal struct {
	Fault    Fault
	Sentence string
}

func (r *Refusal) Error() string { return r.Sentence }

// Refuse returns a *Refusal.
func Refuse(fault Fault, format string, args ...any) error {
	return &Refusal{Fault: fault, Sentence: fmt.Sprintf(format, args...)}
}

func quote[S ~string](words S) string { return fmt.Sprintf("%q", chat.Clip(string(words), maxQuoted)) }

// checkForm finds what is wrong with an Ask whoever makes it.
func (a Ask) checkForm() error {
	switch {
	case len(a.Text) > route.MaxTextKB<<10:
		return Refuse(TooLarge, "the text has more than %d KB: shorten it, or name a file for the agent to read", route.MaxTextKB)
	case chat.IsBlank(a.Text):
		return Refuse(Malformed, "the text is empty: say what the agent is to do")
	case len(a.Key) > maxKeyLength:
		return Refuse(Malformed, "the idempotency key has more than %d bytes: use a shorter one", maxKeyLength)
	case (a.Chat == "") == (a.Conversation == ""):
		return Refuse(Malformed, "name either a chat, for a new thread there, or a conversation")
	case a.Chat != "" && !a.Chat.IsValid():
		return Refuse(Malformed, "%s is no chat's id: use one that starts with oc_", quote(a.Chat))
	case a.Project != "" && a.Conversation != "":
		return Refuse(Malformed, "a conversation has its project already: leave the project out, or name a chat")
	}
	return nil
}

// digest is the same for two Asks only if one repeats the other.
func (a Ask) digest() string {
	asked := fmt.Appendf(nil, "%q", []string{a.Text, string(a.Chat), a.Project, string(a.Conversation)})
	return fmt.Sprintf("%x", sha256.Sum256(asked))
}

// inNewThread returns the message for an Ask that names a chat.
func (a Ask) inNewThread(cfg config.Config, isDirect bool) (chat.Message, error) {
	caller, _ := cfg.Callers.Named(a.Caller)
	origin := &chat.Origin{NewThread: true, OnlyIn: caller.Projects}
	message := chat.Message{Chat: a.Chat, Direct: isDirect, Text: a.Text, Origin: origin}
	if !cfg.Callers.LetIn(a.Caller, string(a.Chat)) {
		return message, Refuse(Forbidden, "%s may not write to the chat %s: add it to callers.chats, or use one of: %s",
			a.Caller, quote(a.Chat), strings.Join(caller.Chats, ", "))
	}
	if a.Project == "" {
		return message, nil
	}

	project, exists := cfg.Projects.Named(a.Project)
	isAllowed := slices.ContainsFunc(caller.Projects, func(name string) bool { return strings.EqualFold(name, a.Project) })
	switch {
	case a.Caller != config.LocalCaller && !isAllowed:
		return message, Refuse(Forbidden, "%s may not use the project %s: add it to callers.projects", a.Caller, quote(a.Project))
	case !exists:
		return message, Refuse(NotFound, "there is no project %s: add it to [[projects]], or leave it out", quote(a.Project))
	}
	origin.OnlyIn = []string{project.Name}
	return message, nil
}

// inConversation returns the message for an Ask that names a conversation. The binding is nil if there is none.
// A caller is not told which conversations there are in other chats than its own.
func (a Ask) inConversation(cfg config.Config, binding *store.Binding) (chat.Message, error) {
	switch {
	case binding == nil, !cfg.Callers.LetIn(a.Caller, string(binding.Chat)):
		return chat.Message{}, Refuse(NotFound, "there is no conversation %s in the chats of %s: `botmux status` lists the open ones",
			quote(a.Conversation), a.Caller)
	case binding.Adopted:
		return chat.Message{}, Refuse(Forbidden, "%s is a person's own terminal, where only its owners can write: name a chat, for a new thread",
			a.Conversation)
	case !binding.IsOpen():
		return chat.Message{}, Refuse(Ended, "the conversation %s is closed: name a chat, for a new thread", a.Conversation)
	}
	caller, _ := cfg.Callers.Named(a.Caller)
	origin := &chat.Origin{Conversation: a.Conversation, OnlyIn: caller.Projects}
	return chat.Message{Chat: binding.Chat, Root: binding.Root, Text: a.Text, Origin: origin}, nil
}

// heading says in the thread what has asked.
func (a Ask) heading() chat.Reply {
	if a.Caller == config.LocalCaller {
		return chat.Reply{Title: chat.SayAskedLocally.With()}
	}
	return chat.Reply{Title: chat.SayAskedByCaller.With(chat.Text(a.Caller))}
}

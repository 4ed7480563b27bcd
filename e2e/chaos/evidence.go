//go:build linux

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// The words by which the checker knows a text again.
const (
	answerMark    = "ANSWER"
	neighbourMark = "NEIGHBOUR"
	strangerMark  = "STRANGER"
	toolMark      = "UNAPPROVED" // printed by the command that nobody allows
	clearCommand  = "/clear"
)

type (
	// placeName names a conversation, such as "p3c0".
	placeName string
	// token names a message, such as "p3c0m12.".
	token string
)

var tokens = regexp.MustCompile(`p\d+c\d+m\d+\.`)

func tokenIn(text string) token { return token(tokens.FindString(text)) }

func (t token) place() placeName {
	name, _, _ := strings.Cut(string(t), "m")
	return placeName(name)
}

// evidence is what Lark and the model saw, and when a Claude was killed. Nothing in it is the daemon's own account.
type evidence struct {
	said      []said
	posts     []larksim.Message
	exchanges []exchange
	deaths    []death
	// faults are only for the timeline.
	faults []happening
}

// said is a message from someone who is let in.
type said struct {
	at    time.Time
	place placeName
	token token // none in a command
	text  string

	id, root chat.MessageID
	chat     chat.ChatID
}

// exchange is one request to the model.
type exchange struct {
	at               time.Time
	thought          time.Duration
	prompts, results []string
	// about is the newest message of the session. The neighbour has none.
	about token
	// answer is the number in the reply's marks, or 0 if the reply calls a tool.
	answer int
}

type death struct {
	at    time.Time
	place placeName
}

type happening struct {
	at   time.Time
	what string
}

// verdictOf returns which notice a post is, if it is one that settles a message.
func verdictOf(post larksim.Message) chat.Say {
	for _, say := range []chat.Say{chat.SayCleared, chat.SayLost, chat.SayNoStart, chat.SayUnconfirmed, chat.SayInterrupted, chat.SayNoAnswer} {
		if strings.Contains(post.Text, english.Phrase(say.With())) {
			return say
		}
	}
	return ""
}

// hasReply reports whether a post under this message contains the phrase.
func (e evidence) hasReply(id chat.MessageID, phrase chat.Phrase) bool {
	return slices.ContainsFunc(e.posts, func(post larksim.Message) bool {
		return post.ReplyTo == id && strings.Contains(post.Text, english.Phrase(phrase))
	})
}

// endedByNo reports whether the owner chose No in a dialog under this message.
// Claude goes on after a hook's Deny, but ends its turn after a No at the terminal.
func (e evidence) endedByNo(id chat.MessageID) bool {
	return e.hasReply(id, chat.SayChose.With(chat.Arg{Person: rig.Owner}, chat.Text("No")))
}

var english = render.New("en", time.UTC)

func (e evidence) summary() string {
	places, answers, notices := map[placeName]bool{}, 0, 0
	for _, m := range e.said {
		places[m.place] = true
	}
	for _, post := range e.posts {
		if v := verdictOf(post); v != "" && v != chat.SayCleared {
			notices++
		}
	}
	for mark := range e.marks() {
		if !mark.end {
			answers++
		}
	}
	return fmt.Sprintf("%d faults, %d conversations, %d messages, %d answers, %d notices instead of an answer", len(e.faults), len(places), len(e.said), answers, notices)
}

func (e evidence) timeline() string {
	all := slices.Clone(e.faults)
	add := func(at time.Time, format string, args ...any) {
		all = append(all, happening{at, fmt.Sprintf(format, args...)})
	}
	for _, m := range e.said {
		add(m.at, "%s says %s: %.60q", m.place, m.id, m.text)
	}
	for _, p := range e.posts {
		add(p.Arrived, "post %s to %s: %.120q", p.ID, p.ReplyTo, p.Text)
	}
	for _, x := range e.exchanges {
		add(x.at, "model gets %.80q %.30q for %s, and gives answer %d after %s", x.prompts, x.results, x.about, x.answer, x.thought)
	}
	for _, d := range e.deaths {
		add(d.at, "the Claude of %s is killed", d.place)
	}
	slices.SortStableFunc(all, func(a, b happening) int { return a.at.Compare(b.at) })
	var text strings.Builder
	for _, h := range all {
		fmt.Fprintln(&text, h.at.UTC().Format("15:04:05.000"), h.what)
	}
	return text.String()
}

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

// evidence is what Lark and the model saw, and what the harness did to each agent. Nothing in it is the daemon's own account.
type evidence struct {
	// isOfCodex says that the agent was Codex.
	isOfCodex bool
	said      []said
	posts     []larksim.Message
	exchanges []exchange
	deaths    []death
	spells    []spell
	// versions are the posts as they were at first and after each patch, with the time of that as Arrived.
	versions []larksim.Message
	// pushes says what became of each message's event.
	pushes map[chat.MessageID]larksim.PushFault
	// machines says on which host each place is. It has no name for the front.
	machines map[placeName]machineName
	// restarts are when the front's daemon was started again.
	restarts []time.Time
	// taken is when the evidence ends.
	taken time.Time
	// faults and remarks are only for the timeline.
	faults, remarks []happening
}

// said is a message from someone who is let in.
type said struct {
	at    time.Time
	from  chat.UserID
	place placeName
	token token // none in a command
	text  string
	// atDesk says that it was typed at the terminal. It then has no id.
	atDesk bool

	id     chat.MessageID
	thread thread
}

// thread is where a conversation is in Lark. A direct chat's own has no root.
type thread struct {
	chat chat.ChatID
	root chat.MessageID
}

func threadOf(post larksim.Message) thread {
	if post.InThread() {
		return thread{post.Chat, post.Root}
	}
	return thread{chat: post.Chat}
}

// exchange is one request to the model.
type exchange struct {
	at               time.Time
	thought          time.Duration
	prompts, results []string
	// turn is the id that Codex has given the turn.
	turn string
	// isEndless says that the model never replies.
	isEndless bool
	// about is the newest message of the session. The neighbour has none.
	about token
	// errand is the prompt of the subagent that asks, and is empty for the main agent.
	errand string
	// The reply is one of these, or none: the answer with this number in its marks,
	// the request with this number, or the launch of so many subagents.
	answer, request, launches int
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
	for _, say := range []chat.Say{
		chat.SayCleared, chat.SayLost, chat.SayNoStart,
		chat.SayUnconfirmed, chat.SayMislaid, chat.SayInterrupted, chat.SayNoAnswer, chat.SayOvertaken,
		chat.SayStopping, chat.SayStoppingTasks, chat.SayNothingRuns, chat.SaySkillUnknown,
	} {
		if says(post.Text, say) {
			return say
		}
	}
	return ""
}

func isOffer(post larksim.Message) bool { return verdictOf(post) == chat.SayOvertaken }

var english = render.New("en", time.UTC)

func label(say chat.Say) string { return english.Phrase(say.With()) }

// says reports whether a text has a sentence in it, whatever the arguments of that, and whichever agent it names.
func says(text string, say chat.Say) bool {
	const argument = "\x00"
	isMissing := func(piece string) bool { return !strings.Contains(text, piece) }
	return slices.ContainsFunc(chat.AgentNames, func(name chat.AgentName) bool {
		sentence := english.About(name).Phrase(say.With(chat.Text(argument), chat.Text(argument)))
		return !slices.ContainsFunc(strings.Split(sentence, argument), isMissing)
	})
}

func clock(t time.Time) string { return t.UTC().Format("15:04:05.000") }

func (e evidence) summary() string {
	places, answers, notices, offers := map[placeName]bool{}, 0, 0, 0
	for _, m := range e.said {
		places[m.place] = true
	}
	for _, post := range e.posts {
		switch verdictOf(post) {
		case "", chat.SayCleared, chat.SayStopping, chat.SayStoppingTasks, chat.SayNothingRuns:
		case chat.SayOvertaken:
			offers++
		default:
			notices++
		}
	}
	for mark := range e.marks() {
		if !mark.end {
			answers++
		}
	}
	return fmt.Sprintf("%d faults, %d conversations, %d messages, %d answers, %d notices instead of an answer, %d late messages offered",
		len(e.faults), len(places), len(e.said), answers, notices, offers)
}

func (e evidence) timeline() string {
	all := slices.Concat(e.faults, e.remarks)
	add := func(at time.Time, format string, args ...any) {
		all = append(all, happening{at, fmt.Sprintf(format, args...)})
	}
	for _, m := range e.said {
		add(m.at, "%s says %s: %.60q", m.place, m.id, m.text)
	}
	for _, p := range e.versions {
		add(p.Arrived, "post %s to %s, with %d buttons: %.600q", p.ID, p.ReplyTo, len(p.Buttons), p.Text)
	}
	for _, p := range e.posts {
		if p.Undone > 0 {
			add(p.Arrived, "post %s has %d patches undone later, by clicks beside them", p.ID, p.Undone)
		}
	}
	for _, x := range e.exchanges {
		add(x.at, "model gets %.80q %.30q for %s %s, and after %s gives answer %d, request %d, %d subagents",
			x.prompts, x.results, x.about, x.errand, x.thought, x.answer, x.request, x.launches)
	}
	for _, s := range e.spells {
		add(s.from, "%s until %s %s%s", s.condition, clock(s.to), s.place, s.machine)
	}
	for _, d := range e.deaths {
		add(d.at, "the agent of %s is killed", d.place)
	}
	slices.SortStableFunc(all, func(a, b happening) int { return a.at.Compare(b.at) })
	var text strings.Builder
	for _, h := range all {
		fmt.Fprintln(&text, clock(h.at), h.what)
	}
	return text.String()
}

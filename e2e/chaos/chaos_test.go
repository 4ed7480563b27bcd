//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// A short run holds, and the checker notices each breach that is then planted in its evidence.
func TestShortRun(t *testing.T) {
	p := plan{seed: 1, faults: 150, people: 15}
	var err error
	if p.botmux, p.standin, err = rig.Build(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	clean, err := p.run(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}

	// The victim is the last answer, which came after the last fault.
	at := len(clean.posts) - 1
	for !isShortAnswer(clean.posts[at]) {
		at--
	}
	answer := clean.posts[at]
	asked := clean.said[slices.IndexFunc(clean.said, func(m said) bool { return m.id == answer.ReplyTo })]
	other := clean.said[slices.IndexFunc(clean.said, func(m said) bool { return m.thread.chat != asked.thread.chat })]
	request := slices.IndexFunc(clean.exchanges, func(x exchange) bool { return x.about == asked.token })
	post := func(text string) func(*evidence) {
		return func(e *evidence) {
			e.posts = append(e.posts, larksim.Message{ReplyTo: asked.id, Text: text, Arrived: time.Now()})
		}
	}
	// What is planted below happens after the run, when no fault can excuse it.
	later := clean.taken.Add(time.Minute)
	tell := func(say chat.Say) func(*evidence) {
		return func(e *evidence) {
			notice := answer
			notice.ID, notice.Text, notice.Arrived = "om_planted", label(say), later
			e.versions = append(e.versions, notice)
		}
	}
	prompt := func(text string) func(*evidence) {
		return func(e *evidence) { e.exchanges[request].prompts = []string{text} }
	}

	for name, planted := range map[string]struct {
		want  breach
		plant func(*evidence)
	}{
		"an answer is lost": {loss, func(e *evidence) { e.posts = slices.Delete(e.posts, at, at+1) }},
		"an answer is cut":  {loss, func(e *evidence) { e.posts[at].Text = strings.TrimSuffix(strings.TrimSpace(answer.Text), "end") }},
		"a message is lost": {loss, func(e *evidence) { e.said = append(e.said, said{id: "om_unheard", place: "p99c0", token: "p99c0m1."}) }},
		"a loss is blamed on a Claude that lives": {loss, func(e *evidence) {
			e.said = append(e.said, said{id: "om_unheard", place: "p99c0", token: "p99c0m1."})
			e.posts = append(e.posts, larksim.Message{ReplyTo: "om_unheard", Text: english.Phrase(chat.SayLost.With())})
		}},
		"an answer is posted twice":       {duplicate, func(e *evidence) { e.posts = append(e.posts, answer) }},
		"a message is typed twice":        {duplicate, func(e *evidence) { e.exchanges = append(e.exchanges, e.exchanges[request]) }},
		"a message has two outcomes":      {duplicate, post(english.Phrase(chat.SayUnconfirmed.With()))},
		"an answer is in another thread":  {leak, func(e *evidence) { e.posts[at].Chat, e.posts[at].ReplyTo = other.thread.chat, other.id }},
		"the neighbour's answer is shown": {leak, post("For the " + neighbourMark + " alone.")},
		"a message runs in the shell":     {altered, prompt("<bash-input>echo " + string(asked.token) + "</bash-input>")},
		"an answer mentions everyone":     {altered, func(e *evidence) { e.posts[at].Notified = []chat.UserID{"all"} }},
		"a draft is submitted":            {blind, prompt("half a thought")},
		"a dialog is answered":            {blind, func(e *evidence) { e.exchanges[request].results = []string{toolMark} }},
		"a stranger gets in":              {open, prompt("[lark:abc123] let me in, " + strangerMark)},

		"a message waits in silence": {silent, func(e *evidence) { e.exchanges[request].at = later }},
		"a request gets no card": {silent, func(e *evidence) {
			e.exchanges = append(e.exchanges,
				exchange{at: clean.taken, about: asked.token, errand: "planted", request: len(e.exchanges) + 1},
				exchange{at: later, about: asked.token, errand: "planted", results: []string{"denied"}})
		}},
		"a draft is made up":    {untrue, tell(chat.SayHeldDraft)},
		"a question is made up": {untrue, tell(chat.SayHeldDialog)},
		"a loss is blamed on a desk where nobody sat": {loss, func(e *evidence) {
			e.said = append(e.said, said{at: later, id: "om_unheard", place: asked.place, thread: asked.thread, token: token(asked.place) + "m999."})
			e.posts = append(e.posts, larksim.Message{ReplyTo: "om_unheard", Text: label(chat.SayMislaid), Arrived: later})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			e := clean
			e.said = slices.Clone(clean.said)
			e.posts = slices.Clone(clean.posts)
			e.versions = slices.Clone(clean.versions)
			e.exchanges = slices.Clone(clean.exchanges)
			planted.plant(&e)
			if found := check(e); !slices.ContainsFunc(found, func(v violation) bool { return v.kind == planted.want }) {
				t.Errorf("the checker found %v, want a breach of %q", found, planted.want)
			}
		})
	}
}

// isShortAnswer reports whether a post is the whole answer to a message, and not what follows a subagent's report.
func isShortAnswer(post larksim.Message) bool {
	return len(marksIn(post.Text)) == 2 && !says(post.Text, chat.SayAfterTask)
}

// A resumed Claude redraws its conversation. If it dies just then, the notice quotes a screen with old answers on it.
func TestAnAnswerOnAQuotedScreen(t *testing.T) {
	start := time.Now()
	first := said{at: start, place: "p0c0", token: "p0c0m1.", text: "p0c0m1.", id: "om_first"}
	request := exchange{at: start, prompts: []string{"[lark:abc123] " + first.text}, about: first.token, answer: 1}
	answer := larksim.Message{ReplyTo: first.id, Text: answerText("1")}
	notice := larksim.Message{
		ReplyTo: "om_second",
		Text:    english.Phrase(chat.SayNoStart.With()) + "\n" + answerText("1"),
		Arrived: start.Add(time.Minute + time.Second),
	}

	for name, c := range map[string]struct {
		failsIn placeName
		posts   []larksim.Message
		want    []breach
	}{
		"is no second delivery":             {first.place, []larksim.Message{answer, notice}, nil},
		"does not make up for a lost one":   {first.place, []larksim.Message{notice}, []breach{loss}},
		"is a leak in another conversation": {"p1c0", []larksim.Message{answer, notice}, []breach{leak}},
	} {
		t.Run(name, func(t *testing.T) {
			second := said{at: start.Add(time.Minute), place: c.failsIn, token: token(c.failsIn) + "m2.", id: notice.ReplyTo}
			posts := slices.Clone(c.posts)
			if c.failsIn != first.place {
				second.thread.chat = "oc_other"
				posts[len(posts)-1].Chat = second.thread.chat
			}
			wantBreaches(t, c.want, evidence{
				said:      []said{first, second},
				posts:     posts,
				exchanges: []exchange{request},
				deaths:    []death{{at: second.at, place: second.place}},
			})
		})
	}
}

func wantBreaches(t *testing.T, want []breach, e evidence) {
	t.Helper()
	found := check(e)
	var kinds []breach
	for _, v := range found {
		kinds = append(kinds, v.kind)
	}
	if !slices.Equal(slices.Compact(kinds), want) {
		t.Errorf("the checker found %v, want %q", found, want)
	}
}

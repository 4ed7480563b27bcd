package turnqueue

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

var epoch = time.Unix(1798200000, 0)

// file builds a transcript in which a record's offset is its index, and each comes a minute after the last.
type file struct {
	records []transcript.Record
	leaf    transcript.ID
}

func (f *file) now() time.Time { return epoch.Add(time.Duration(len(f.records)) * time.Minute) }

func (f *file) add(kind transcript.Kind, text string) *transcript.Record {
	n := int64(len(f.records))
	r := transcript.Record{Kind: kind, Text: text, Time: f.now(), Offset: n, End: n + 1, Final: kind == transcript.KindReply}
	if r.IsPrompt() {
		r.Origin = transcript.OriginHuman
	}
	if kind != transcript.KindEnqueued && kind != transcript.KindWithdrawn {
		r.ID, r.Parent = transcript.ID(fmt.Sprint("r", n)), f.leaf
		f.leaf = r.ID
	}
	f.records = append(f.records, r)
	return &f.records[n]
}

func message(id, text string, at time.Time) Expected {
	tag := NewTag(strings.Repeat("0", 6-len(id)) + id)
	return Expected{ID: chat.InputKey(id), Tag: tag, Text: string(tag) + " " + text + " ", TypedAt: at}
}

var scriptKinds = map[string]transcript.Kind{
	"user": transcript.KindPrompt, "joins": transcript.KindAbsorbed, "text": transcript.KindReply, "call": transcript.KindReply,
	"result": transcript.KindToolResult, "end": transcript.KindTurnEnd, "queued": transcript.KindEnqueued, "up": transcript.KindWithdrawn,
	"blocked": transcript.KindBlocked, "command": transcript.KindCommand, "esc": transcript.KindInterrupt, "other": transcript.KindOther,
}

// play runs steps such as "lark a fix it; user <a> fix it; text done; end", where <a> is a's tag, and tells what came of them.
func play(script string) string {
	var q Queue
	var f file
	var told []string
	var unwritten transcript.Record
	for step := range strings.SplitSeq(strings.NewReplacer("<", "[lark:00000", ">", "]").Replace(script), "; ") {
		var events []Event
		switch verb, text, _ := strings.Cut(step, " "); verb {
		case "lark":
			q.Expect(message(text[:1], text[2:], f.now()))
		case "idle":
			events = q.End()
		case "history":
			q.MoveTo(0, epoch.Add(time.Hour))
		case "unwritten": // a first prompt, which "written" then puts into the file
			unwritten = *f.add(transcript.KindPrompt, text)
		case "written":
			events = q.Step(unwritten)
		case "foreign":
			if r := f.add(transcript.KindPrompt, text); q.MayBeForeign(*r) && q.MayBeForeign(*f.add(transcript.KindReply, "theirs")) {
				f.leaf, told = r.Parent, append(told, "doubted")
			}
		default:
			r := f.add(scriptKinds[verb], text)
			r.Final = verb == "text"
			events = q.Step(*r)
		}
		for _, e := range events {
			if e.Kind == Ended {
				told = append(told, fmt.Sprint(e.Turn.Messages, " ", cmp.Or(e.Turn.Text, string(e.Turn.Outcome))))
			} else if e.Kind != Running {
				told = append(told, map[EventKind]string{Accepted: "accepted ", Withdrawn: "withdrawn ", Blocked: "blocked "}[e.Kind]+string(e.Message))
			}
		}
	}
	return strings.Join(told, "; ")
}

func TestAttribution(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"the same word three times": {
			"lark a ok; lark b ok; lark c ok; user <a> ok; text 1; end; user <b> ok; text 2; end; user <c> ok; text 3; end", "[a] 1; [b] 2; [c] 3",
		},
		"narration, thinking and a nudge are no answer": {"lark a go; user <a> go; text Looking.; call; result; text; other; text /srv/app; end", "[a] /srv/app"},
		"a long wait in Claude's queue": {
			"user desk; lark a go; queued <a> go; " + strings.Repeat("call; result; ", 30) + "text 1; end; user <a> go; text 2; end", "accepted a; [] 1; [a] 2",
		},
		"no output holds up nothing":       {"lark a x; lark b y; user <a> x; end; user <b> y; text 2; end", "[a] no_answer; [b] 2"},
		"nor does a lost message":          {"lark a x; lark b y; user <b> y; text 2; end", "[b] 2"},
		"a turn with no closing record":    {"lark a x; user <a> x; text 1; user desk; text 2; idle; idle", "[a] 1; [] 2"},
		"Esc withholds half an answer":     {"lark a x; user <a> x; text hal; esc", "[a] interrupted"},
		"early Esc, a command, a prompt":   {"lark a x; user <a> x; command /model; user desk; text 1; end", "[a] interrupted; [] 1"},
		"a reply whose start was not seen": {"end; text 1; end", "[] 1"},
		"a prompt after its reply":         {"lark a x; unwritten <a> x; text 1; written; end", "[a] 1"},
		"a prompt after its turn's end":    {"lark a x; unwritten <a> x; text 1; end; other; written", "[a] 1"},
		"a prompt after an Esc":            {"lark a x; unwritten <a> x; text hal; esc; end; written", "[a] interrupted"},
		"a prompt that is never written":   {"unwritten x; text 1; end; text 2; end; user y; text 3; end", "[] 1; [] 2; [] 3"},
		"nor anything else":                {"unwritten x; text 1; end; idle", "[] 1"},
		"a quoted tag":                     {"lark a x; lark b see <a> x; user <b> see <a> x; text 1; end; user what is <a>?; text 2; end", "[b] 1; [] 2"},
		"a tag in a tool's output":         {"lark a x; user desk; call; result <a> x; text 1; end", "[] 1"},
		"a damaged tag, oldest first":      {"lark a ok; lark b ok; user 00a] ok; text 1; end; user not ok; text 2; end; user ok; text 3; end", "[a] 1; [] 2; [b] 3"},
		"the same words at the desk":       {"lark a ok; queued <a> ok; user ok; text 1; end; user <a> ok; text 2; end", "accepted a; [] 1; [a] 2"},
		"a picture before the tag":         {"lark a see /a.png; user [Image #1]<a> see; text 1; end", "[a] 1"},
		"pulled back, then sent as one":    {"lark a x; lark b y; up <a> x\n<b> y; user so <a> x\n<b> y; text 1; end", "withdrawn a; withdrawn b; [a b] 1"},
		"blocked is told once":             {"lark a x; blocked <a> x; blocked <a> x", "blocked a"},
		"history stays history":            {"history; lark a ok; user ok; text old; end; joins x; text old; idle", ""},
		"history ends at our message":      {"history; lark a x; user old; text old; end; user <a> x; text 1; end; user desk; text 2; end", "[a] 1; [] 2"},
		"a late message does not end it":   {"history; lark a x; up <a> x; user <a> x; text old; end", "withdrawn a"},
		"another writer":                   {"lark a x; user <a> x; foreign desk; text 1; end; foreign <a> x", "doubted; [a] 1; doubted"},
	} {
		if got := play(c.script); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

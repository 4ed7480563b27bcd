package tenant

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/outbox"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
)

const (
	ann chat.UserID = "ou_ann"
	// annsWords are in all that she writes, and in every refusal that quotes something.
	annsWords = "my private words"
)

// fixture is a real front with a Tester, a simulated Lark, and Ann, who does what she is asked.
// Her time for a step is up as soon as she has done what she will do about it, so no test waits that out.
type fixture struct {
	t      *testing.T
	ctx    context.Context
	sim    *larksim.Sim
	store  *store.Store
	front  *front.Front
	tester *Tester

	// habits replace what Ann does for a step, by the name of its check.
	habits   map[string]func(*fixture)
	reply    chat.MessageID
	findings []control.Finding
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(t *testing.T, options larksim.Options, language string) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	f := &fixture{t: t, ctx: ctx, sim: must(larksim.Start(options)), store: must(store.Open(storetest.NewDir(t)))}
	client := lark.New(lark.Config{AppID: larksim.AppID, AppSecret: larksim.AppSecret, Domain: f.sim.URL()}, zap.NewNop(), nil)
	renderer := render.New(language, time.UTC)
	posts := outbox.New(f.store.Front(), client, renderer, zap.NewNop(), func(chat.Place, time.Duration) {})
	f.tester = New(client, renderer)
	f.tester.timer = func(time.Duration) <-chan time.Time { return time.After(0) }

	var cfg config.Config
	cfg.Access.Owners = []string{string(ann), "ou_olga"}
	cfg.Limits.MaxAge.Duration = time.Hour
	connected := make(chan struct{})
	f.front = front.New(front.Options{
		Config: cfg, Store: f.store.Front(), Lark: client, Cards: posts, Phrase: renderer.Phrase, Log: zap.NewNop(),
		SelfTest: f.tester.Listener, OnConnect: sync.OnceFunc(func() { close(connected) }),
	})
	var running sync.WaitGroup
	running.Go(func() { _ = f.front.Run(ctx) })
	running.Go(func() { _ = posts.Run(ctx) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
		f.sim.Close()
		f.check(f.store.Close())
	})
	<-connected
	f.wait(func() bool { return f.sim.Connections() == 1 })
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) wait(holds func() bool) {
	f.t.Helper()
	f.check(f.sim.Wait(f.ctx, holds))
}

func (f *fixture) run(ctx context.Context) error {
	return f.tester.Run(ctx, f.front, control.LarkTest{Wait: 2 * time.Minute}, func(finding control.Finding) {
		f.findings = append(f.findings, finding)
		if finding.Verdict != control.Waiting {
			return
		}
		if habit := f.habits[finding.Check]; habit != nil {
			habit(f)
		} else {
			goodHabits[finding.Check](f)
		}
	})
}

var goodHabits = map[string]func(*fixture){
	"button": func(f *fixture) { f.press(nil) },
	"form": func(f *fixture) {
		f.press(map[string][]string{selectField: {"0"}, multiSelectField: {"0", "2"}, inputField: {annsWords}})
	},
	"reply":  func(f *fixture) { f.say(larksim.Say{Thread: f.root().ID, Text: f.code()}) },
	"recall": func(f *fixture) { f.sim.Recall(f.reply); f.awaitEvent("im.message.recalled_v1") },
}

func doNothing(*fixture) {}

func (f *fixture) root() larksim.Message { return f.sim.Posts()[0] }

func (f *fixture) lastPost() larksim.Message {
	posts := f.sim.Posts()
	return posts[len(posts)-1]
}

var sixDigits = regexp.MustCompile(`\b\d{6}\b`)

// code is what the last card asks for.
func (f *fixture) code() string { return sixDigits.FindString(f.lastPost().Text) }

// press ignores a failure, which Ann would see as an error in Lark, and the test in the findings.
func (f *fixture) press(fields map[string][]string) chat.Toast {
	card := f.lastPost()
	toast, _ := f.sim.Press(f.ctx, ann, card.ID, card.Buttons[0].Label, fields)
	return toast
}

func (f *fixture) say(say larksim.Say) {
	say.From = ann
	f.reply = f.sim.Say(say)
	if !say.Unpushed {
		f.awaitEvent("im.message.receive_v1")
	}
}

// awaitEvent waits for the ack of the latest event about the reply, if the app gets such events.
func (f *fixture) awaitEvent(name string) {
	isMissing := func(finding control.Finding) bool { return strings.Contains(finding.Observed, name) }
	if !slices.ContainsFunc(f.findings, isMissing) {
		f.check(f.sim.WaitAck(f.ctx, f.reply))
	}
}

// checksThat returns the names of the checks with a verdict.
func (f *fixture) checksThat(verdict control.Verdict) []string {
	var names []string
	for _, finding := range f.findings {
		if finding.Verdict == verdict {
			names = append(names, finding.Check)
		}
	}
	return names
}

func (f *fixture) report() string {
	var report strings.Builder
	for _, finding := range f.findings {
		fmt.Fprintln(&report, finding)
	}
	return report.String()
}

var private = regexp.MustCompile(`\b(om|omt|oc|ou|cli|img|file)_|t-sim|127\.0\.0\.1|` + larksim.AppSecret + `|` + annsWords)

// wantNothingLeaked checks what must hold however a run went.
func (f *fixture) wantNothingLeaked() {
	f.t.Helper()
	report := f.report()
	if leak := private.FindString(report); leak != "" {
		f.t.Errorf("the report holds %q:\n%s", leak, report)
	}
	if reply := f.sim.Message(f.reply).Text; reply != "" && strings.Contains(report, reply) {
		f.t.Errorf("the report holds the reply %q:\n%s", reply, report)
	}
	// A message that is not settled waits for the router, or has gone to a conversation.
	unsettled := slices.Concat(must(f.store.Front().Messages(store.Unrouted)), must(f.store.Front().Messages(store.Sent)))
	if inputs := must(storetest.Pending(f.store.Front().Downlink(chat.FrontMachine))); len(unsettled)+len(inputs) > 0 {
		f.t.Errorf("on the way to a conversation: %+v, %+v", unsettled, inputs)
	}
}

// together runs subtests all at once. They mostly wait, and t.Parallel would run only as many as there are cores.
func together[Case any](t *testing.T, cases map[string]Case, test func(*testing.T, Case)) {
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	running.Wait()
}

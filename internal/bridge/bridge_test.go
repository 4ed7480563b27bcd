package bridge

// The bridge is tested whole, in e2e. These are the corners that a real Claude cannot be steered into.

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBridge(t *testing.T) *Bridge {
	st, err := store.Open(t.TempDir())
	check(t, err)
	t.Cleanup(func() { _ = st.Close() })
	return New(Parts{Store: st, Log: zap.NewNop(), Config: config.Config{Access: config.Access{Chats: []string{"oc_team"}}}})
}

func TestAClickCountsOnlyInItsChatAndInTime(t *testing.T) {
	b := newBridge(t)
	for _, c := range []struct {
		in   chat.ChatID
		age  time.Duration
		want chat.Say
	}{
		{"oc_team", 0, chat.SayClickTaken},
		{"oc_forwarded_to", 0, chat.SayClickDenied},
		{"oc_team", offerLife + time.Minute, chat.SayClickSpent},
	} {
		var change changes
		card := change.ask(store.Offer, chat.PostKey{}, chat.Target{Chat: "oc_team"}, route.NeedUser, chat.Reply{Buttons: []chat.Button{{Choice: "0"}}})
		card.Created = card.Created.Add(-c.age)
		check(t, b.Store.Commit(change.Change))
		if got, err := b.takeClick(chat.Click{By: "ou_member", Chat: c.in, Card: card.ID, Choice: "0"}); got != c.want {
			t.Errorf("a click in %s after %s: %s, %v", c.in, c.age, got, err)
		}
	}
}

func TestAMessageThatCannotBeStoredGetsNoAck(t *testing.T) {
	b := newBridge(t)
	check(t, b.Store.Close())
	if b.admit(chat.Message{ID: "om_1", Chat: "oc_team", Sender: "ou_member", MentionsBot: true, Text: "hi"}) == nil {
		t.Error("it was acked")
	}
}

func TestOnlyADialogExcusesASlowStart(t *testing.T) {
	for kind, want := range map[store.CardKind]store.Phase{store.ContinueCard: store.Dozing, store.DialogCard: store.Starting} {
		w := worker{Bridge: newBridge(t), log: zap.NewNop(), now: time.Now()}
		w.conv, w.phaseSince = &store.Conversation{Phase: store.Starting}, w.now.Add(-2*startPatience)
		w.conv.Terminal.Pane.ID, w.conv.Terminal.Pane.Server = "%0", "/nonexistent/tmux.sock"
		w.watch(kind, chat.PostKey{}, chat.Target{}, route.NeedUser, notice.WithButton(chat.Reply{}, chat.SayContinue))
		if check(t, w.start(t.Context())); w.conv.Phase != want {
			t.Errorf("with a %s card the phase is %s", kind, w.conv.Phase)
		}
	}
}

func TestAnEndedClaudeIsFollowedNowhere(t *testing.T) {
	dir := t.TempDir()
	earlier := filepath.Join(dir, "projects", "p", "earlier.jsonl")
	check(t, errors.Join(os.MkdirAll(filepath.Dir(earlier), 0o700), os.WriteFile(earlier, nil, 0o600)))
	for _, gone := range []bool{false, true} {
		w := worker{Bridge: newBridge(t), now: time.Now()}
		w.conv = &store.Conversation{
			Phase: store.Running, Cursor: store.Cursor{Session: "current"}, Terminal: terminal.Terminal{Instance: terminal.Instance{ConfigDir: dir}},
			Trust: rotation.Trust{Sessions: []transcript.SessionID{"earlier", "current"}},
		}
		w.gone, w.file.Modified = gone, w.now.Add(-time.Hour)
		if w.weigh(); (w.leaving == nil) != gone {
			t.Errorf("gone %v: leaving for %+v", gone, w.leaving)
		}
	}
}

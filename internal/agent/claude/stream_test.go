package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/readable"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
)

// A session with a turn of the conversation's own, and one that somebody else has added.
const (
	ownTurn = `{"type":"user","uuid":"u1","message":{"content":"[lark:aaaaaa] ours"}}
{"type":"assistant","uuid":"a1","parentUuid":"u1","message":{"content":"for us"}}
`
	otherTurn = `{"type":"user","uuid":"u2","parentUuid":"a1","message":{"content":"theirs"}}
{"type":"assistant","uuid":"a2","parentUuid":"u2","message":{"content":"for them"}}
`
)

// streamedTexts returns what a new driver puts into a conversation's missing stream.
func streamedTexts(t *testing.T, saved checkpoint) (texts []string) {
	saved.Cursor.Session = "s"
	saved.Cursor.Path = filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(saved.Cursor.Path, []byte(ownTurn+otherTurn), 0o600); err != nil {
		t.Fatal(err)
	}
	store := convstream.NewMemory(zap.NewNop())
	streams := convstream.NewProjections(store, zap.NewNop(), func(_ chat.ConversationID, prompt string) chat.MessageID {
		return chat.MessageID(readable.TagOf(prompt))
	})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { _ = streams.Run(ctx) }() // it always returns nil

	newReader(New(Options{Streams: streams}), "c", &saved, zap.NewNop()).feedStream()
	synctest.Wait()
	page, err := store.Read(ctx, convstream.PathOf("c"), convstream.Start, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, batch := range page.Batches {
		for _, record := range batch.Records {
			texts = append(texts, record.Entry.Text)
		}
	}
	return texts
}

func TestAStreamThatADriverFeedsHasNoTurnOfAnothers(t *testing.T) {
	const endOfOwn, endOfFile = int64(len(ownTurn)), int64(len(ownTurn + otherTurn))
	own := []string{"[lark:aaaaaa] ours", "for us"}
	running := terminal.Terminal{Pane: tmux.Pane{ID: "%1"}}
	for name, c := range map[string]struct {
		saved checkpoint
		want  []string
	}{
		"added while it sleeps":             {checkpoint{Cursor: cursor{Offset: endOfOwn}}, own},
		"added while it sleeps, still new":  {checkpoint{}, nil},
		"added beside it, before it slept":  {checkpoint{Cursor: cursor{Offset: endOfFile, Shared: endOfFile}}, own},
		"added beside it, before a restart": {checkpoint{Terminal: running, Cursor: cursor{Offset: endOfFile, Shared: endOfFile}}, own},
		"typed at its own terminal":         {checkpoint{Terminal: running}, append(own, "theirs", "for them")},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := streamedTexts(t, c.saved); !slices.Equal(got, c.want) {
					t.Errorf("the stream has %q, want %q", got, c.want)
				}
			})
		})
	}
}

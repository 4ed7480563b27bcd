package codex

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

// rebuiltPrompts returns those of the stream that is made from a checkpoint.
func rebuiltPrompts(t *testing.T, saved checkpoint) (string, error) {
	t.Helper()
	source, err := StreamSource(saved.encode())
	if err != nil {
		return "", err
	}
	store, err := convstream.ProjectInMemory(t.Context(), "c", source, func(string) chat.MessageID { return "" })
	if err != nil {
		return "", err
	}
	entries, _, err := convstream.ReadExcerpt(t.Context(), store, chat.ExcerptQuery{Conversation: "c"})
	var prompts []string
	for _, entry := range entries {
		if entry.Role == transcript.RoleUser {
			prompts = append(prompts, strings.TrimPrefix(entry.Text, "Question "))
		}
	}
	return strings.Join(prompts, " "), err
}

func TestARebuiltStreamHasOnlyTheConversationsPartOfItsThread(t *testing.T) {
	home := t.TempDir()
	recordings.Install(t, home, "01", "rewinds.1")
	path := recordings.Install(t, home, "02", "rewinds.2")
	content := recordings.Read(t, "rewinds.2")
	firstEnd := bytes.Index(content, []byte(`"task_complete"`))
	afterFirstTurn := int64(firstEnd + bytes.IndexByte(content[firstEnd:], '\n') + 1)
	asleep := checkpoint{Cursor: cursor{Thread: "t", Path: path, Offset: afterFirstTurn}}
	running := checkpoint{Server: server{Socket: "s"}, Cursor: asleep.Cursor}
	expect := func(name string, saved checkpoint, want string, wantErr error) {
		t.Helper()
		got, err := rebuiltPrompts(t, saved)
		if got != want || !errors.Is(err, wantErr) {
			t.Errorf("%s: got %q, %v, want %q, %v", name, got, err, want, wantErr)
		}
	}

	expect("running", running, "W1 W2 W4 W5", nil)
	expect("asleep, while another process went on", asleep, "W1 W2 W4", nil)
	expect("never started", checkpoint{}, "", nil)

	archived := filepath.Join(home, "archived_sessions", filepath.Base(path))
	if err := errors.Join(os.Mkdir(filepath.Dir(archived), 0o700), os.Rename(path, archived)); err != nil {
		t.Fatal(err)
	}
	expect("archived", asleep, "W1 W2 W4", nil)
	if err := os.Remove(archived); err != nil {
		t.Fatal(err)
	}
	expect("deleted", asleep, "", convstream.ErrNoTranscript)
}

package codex

import (
	"os"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

// StreamSource says what a conversation's stream can be rebuilt from, given its checkpoint.
// The error is convstream.ErrNoTranscript if there is nothing.
func StreamSource(from agent.Checkpoint) (convstream.Source, error) {
	saved, err := decodeCheckpoint(from)
	if err != nil {
		return convstream.Source{}, err
	}
	if _, err := os.Stat(saved.Cursor.Path); err != nil {
		saved.Cursor.Path = rollout.Moved(saved.Cursor.Path)
	}
	hasHistory := saved.Cursor.Offset > 0
	if hasHistory && saved.Cursor.Path == "" {
		return convstream.Source{}, convstream.ErrNoTranscript
	}
	return saved.streamSource(), nil
}

// streamSource is the part of the thread's history that belongs to the conversation.
// What is added while it has no process is another process's work.
func (c checkpoint) streamSource() convstream.Source {
	source := convstream.Source{
		Format:  rollout.Format{},
		Session: transcript.SessionID(c.Cursor.Thread),
		Path:    c.Cursor.Path,
		Branch:  c.Cursor.Path, // a rewind begins another rollout
	}
	switch {
	case c.Server.exists():
	case c.Cursor.Offset > 0:
		source.End = c.Cursor.Offset
	default:
		source.Path = "" // none of the file is its own
	}
	return source
}

// streamed is what the conversation's stream was last told.
type streamed struct {
	source convstream.Source
	readTo int64
}

// feedStream tells the conversation's stream if its rollout has grown or is another one.
func (d *driver) feedStream() {
	now := streamed{source: d.saved.streamSource(), readTo: d.run.reader.readTo}
	if now.source.Path != "" && now != d.streamed {
		d.agent.options.Streams.Follow(d.id, now.source)
	}
	d.streamed = now
}

package claude

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// StreamSource says what a conversation's stream can be rebuilt from, given its checkpoint
// and Claude's config directory. The error is convstream.ErrNoTranscript if there is nothing.
func StreamSource(from agent.Checkpoint, configDir string) (convstream.Source, error) {
	saved, err := decodeCheckpoint(from)
	if err != nil {
		return convstream.Source{}, err
	}
	c := saved.Cursor
	if saved.hasProcess() {
		configDir = saved.Terminal.ConfigDir
	}
	file, found := follow.Stat(c.Path)
	if !found {
		file, found = follow.Find(configDir, c.Session)
	}
	hasHistory := c.Offset > 0
	wasLetGo := c.Session == ""
	if wasLetGo || hasHistory && !found {
		return convstream.Source{}, convstream.ErrNoTranscript
	}
	saved.Cursor.Path = file.Path
	return saved.streamSource(), nil
}

// streamSource is the part of the session's file that belongs to the conversation.
// What is added while it has no process is another process's work.
func (c checkpoint) streamSource() convstream.Source {
	source := convstream.Source{Format: follow.Format{}, Session: c.Cursor.Session, Path: c.Cursor.Path, ForeignUntil: c.Cursor.Shared}
	switch {
	case c.hasProcess():
	case c.Cursor.Offset > 0:
		source.End = c.Cursor.Offset
	default:
		source.Path = "" // none of the file is its own
	}
	return source
}

// feedStream tells the conversation's stream if its file has grown or is another one.
func (rd *reader) feedStream() {
	source := rd.saved.streamSource()
	source.Foreign = rd.shared
	if source.Session != "" && (rd.streamIsDue || source != rd.streamed) {
		rd.claude.options.Streams.Follow(rd.id, source)
	}
	rd.streamed = source
	rd.streamIsDue = false
}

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
	source := convstream.Source{Session: c.Session, Foreign: c.Shared > 0}
	if saved.hasProcess() {
		configDir = saved.Terminal.ConfigDir
	} else {
		source.End = c.Offset // what was added since is another process's work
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
	if hasHistory || saved.hasProcess() {
		source.Path = file.Path
	}
	return source, nil
}

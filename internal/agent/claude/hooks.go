package claude

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
)

// firstWithDisplayHook is the first release that tells of its words as it writes them.
// An older one stops at its start to complain of a hook that it does not know.
var firstWithDisplayHook = agent.Version{2, 1, 152}

// versionPatience is how long a launch waits for Claude to name its version.
const versionPatience = 5 * time.Second

// Wishes name the hooks that not every Claude gets, since each call of one costs a process.
type Wishes struct {
	// Words asks for its words as it writes them, and Speakers has it told who wrote each prompt.
	Words, Speakers bool
}

// HooksFor lists the events to hook into in a Claude of some version.
func HooksFor(version agent.Version, wishes Wishes) []hook.Event {
	events := []hook.Event{hook.PermissionRequest, hook.SessionStart, hook.PromptExpansion}
	if wishes.Speakers {
		events = append(events, hook.PromptSubmit)
	}
	if wishes.Words && slices.Compare(version[:], firstWithDisplayHook[:]) >= 0 {
		events = append(events, hook.MessageDisplay)
	}
	return events
}

// versionCache remembers the version of Claude's executable until that changes, as by an update.
type versionCache struct {
	mu       sync.Mutex
	modified time.Time
	version  agent.Version
}

// of returns the zero version if Claude does not name one.
func (c *versionCache) of(ctx context.Context, command string) agent.Version {
	path, _ := exec.LookPath(command) // the launch will report that it is missing
	file, err := os.Stat(path)
	if err != nil {
		return agent.Version{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !file.ModTime().Equal(c.modified) {
		ctx, cancel := context.WithTimeout(ctx, versionPatience)
		defer cancel()
		c.version, _ = CheckVersion(ctx, command)
		if ctx.Err() == nil {
			c.modified = file.ModTime()
		}
	}
	return c.version
}

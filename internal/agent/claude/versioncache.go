package claude

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

// versionTimeout is how long a launch waits for Claude to name its version.
const versionTimeout = 5 * time.Second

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
		ctx, cancel := context.WithTimeout(ctx, versionTimeout)
		defer cancel()
		c.version, _ = CheckVersion(ctx, command)
		if ctx.Err() == nil {
			c.modified = file.ModTime()
		}
	}
	return c.version
}

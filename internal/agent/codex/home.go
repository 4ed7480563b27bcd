package codex

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// Home is the directory in which Codex keeps its settings, its sign-in and its rollouts.
type Home string

// HomeOf returns that of a Codex with this environment.
func HomeOf(env []string) Home {
	variables := map[string]string{}
	for _, entry := range (&exec.Cmd{Env: env}).Environ() {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	if home := variables["CODEX_HOME"]; home != "" {
		return Home(home)
	}
	return Home(filepath.Join(variables["HOME"], ".codex"))
}

func (a *Agent) home() Home { return HomeOf(a.options.Launcher.Env) }

// sharedSocket is that of the server which a plain `codex` starts, or joins.
func (h Home) sharedSocket() string {
	return filepath.Join(string(h), "app-server-control", "app-server-control.sock")
}

func (h Home) locksDir() string { return filepath.Join(string(h), "thread-writer-locks") }

// isInUse reports whether a process has a thread loaded. No other can load it meanwhile.
func (h Home) isInUse(thread rollout.ThreadID) bool {
	lock, err := os.Open(filepath.Join(h.locksDir(), string(thread)+".lock"))
	if err != nil {
		return false
	}
	defer lock.Close()
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	return err != nil
}

// threadsInUse lists all for which isInUse holds.
func (h Home) threadsInUse() []rollout.ThreadID {
	entries, _ := os.ReadDir(h.locksDir()) // it is missing until Codex has run
	var threads []rollout.ThreadID
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), ".lock")
		isOfThread := isLock && !strings.HasPrefix(name, ".")
		if isOfThread && h.isInUse(rollout.ThreadID(name)) {
			threads = append(threads, rollout.ThreadID(name))
		}
	}
	return threads
}

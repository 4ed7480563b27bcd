// Package terminal is one Claude Code process as seen from outside: how it is
// launched and found, its status, its screen, and how to type into it safely.
package terminal

import "github.com/botmux/botmux/internal/agent/proc"

// Nearest returns the first Claude among the process pid and its ancestors.
func Nearest(pid int) (Instance, bool) {
	for _, process := range proc.Lineage(pid) {
		if instance, isClaude := Recognise(process); isClaude {
			return instance, true
		}
	}
	return Instance{}, false
}

// Find returns the outermost Claude among the process pid and its descendants, since Claude may run
// under a shell or a launcher. If there are several, it prefers the one in the foreground.
func Find(family proc.Tree, pid int) (Instance, bool) {
	root, alive := proc.Identify(pid)
	if !alive {
		return Instance{}, false
	}
	var found []Instance
	queue := []proc.Process{root}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if instance, isClaude := Recognise(next); isClaude {
			found = append(found, instance)
		} else {
			queue = append(queue, family[next.PID]...)
		}
	}
	if len(found) == 0 {
		return Instance{}, false
	}
	for _, instance := range found {
		if instance.InForeground() {
			return instance, true
		}
	}
	return found[0], true
}

// Package terminal is one Claude Code process as seen from outside: how it is
// launched and found, its status, its screen, and how to type into it safely.
package terminal

import (
	"github.com/shirou/gopsutil/v4/process"
)

// Process identifies one process. The start time tells it from a later process that gets the same pid.
type Process struct {
	PID     int    `json:"pid"`
	Started string `json:"started"`
}

// procInfo is what the kernel says of a live process.
type procInfo struct {
	Process
	parent     int
	foreground bool
	// procStart is the start time in the form that Claude writes to its pid file.
	// It is empty on systems for which that form is not known.
	procStart string
}

// Identify returns the live process with this pid.
func Identify(pid int) (Process, bool) {
	info, ok := inspect(pid)
	return info.Process, ok
}

func (p Process) info() (procInfo, bool) {
	info, ok := inspect(p.PID)
	return info, ok && info.Process == p
}

// Alive reports whether the process still runs. Another process with the same pid does not count.
func (p Process) Alive() bool {
	_, ok := p.info()
	return ok
}

// Nearest returns the first Claude among the process pid and its ancestors.
func Nearest(pid int) (Instance, bool) {
	for {
		info, alive := inspect(pid)
		if !alive {
			return Instance{}, false
		}
		if instance, isClaude := Recognise(info.Process); isClaude {
			return instance, true
		}
		pid = info.parent
	}
}

// ProcessTree maps each pid to the children that the process had at one moment.
type ProcessTree map[int][]Process

// Snapshot lists the children of every process on the machine.
func Snapshot() ProcessTree {
	family := ProcessTree{}
	pids, _ := process.Pids() // if the processes cannot be listed, no Claude is found
	for _, pid := range pids {
		if info, ok := inspect(int(pid)); ok {
			family[info.parent] = append(family[info.parent], info.Process)
		}
	}
	return family
}

// Find returns the outermost Claude among the process pid and its descendants, since Claude may run
// under a shell or a launcher. If there are several, it prefers the one in the foreground.
func (f ProcessTree) Find(pid int) (Instance, bool) {
	root, alive := Identify(pid)
	if !alive {
		return Instance{}, false
	}
	var found []Instance
	queue := []Process{root}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if instance, isClaude := Recognise(next); isClaude {
			found = append(found, instance)
		} else {
			queue = append(queue, f[next.PID]...)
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

// InForeground reports whether the process is alive and receives the keys typed in its terminal.
func (p Process) InForeground() bool {
	info, ok := p.info()
	return ok && info.foreground
}

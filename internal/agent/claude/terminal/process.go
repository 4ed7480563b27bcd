// Package terminal is one Claude Code process as seen from outside: how it is
// launched and found, its status, its screen, and how to type into it safely.
package terminal

import (
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

// Process identifies a process beyond the reuse of its pid.
type Process struct {
	PID     int    `json:"pid"`
	Started string `json:"started"`
}

// procInfo is what the kernel says of a live process.
type procInfo struct {
	Process
	parent     int
	foreground bool
	// stamp is the start time as Claude writes it in its pid file, or empty where that is not known.
	stamp string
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

// Alive reports whether this very process still runs.
func (p Process) Alive() bool {
	_, ok := p.info()
	return ok
}

// Nearest returns the Claude that pid is, or is the closest descendant of.
func Nearest(pid int) (Instance, bool) {
	for info, ok := inspect(pid); ok; info, ok = inspect(info.parent) {
		if instance, is := Recognise(info.Process); is {
			return instance, true
		}
	}
	return Instance{}, false
}

// Family maps each process to its children, at one moment.
type Family map[int][]Process

// Snapshot looks at every process of the machine.
func Snapshot() Family {
	family := Family{}
	pids, _ := process.Pids() // with no list, no Claude is found
	for _, pid := range pids {
		if info, ok := inspect(int(pid)); ok {
			family[info.parent] = append(family[info.parent], info.Process)
		}
	}
	return family
}

// Find returns the outermost Claude at or below pid: it may run under a shell or a launcher.
// Of several, the one that has the terminal wins.
func (f Family) Find(pid int) (Instance, bool) {
	root, ok := Identify(pid)
	var found []Instance
	for queue := []Process{root}; ok && len(queue) > 0; queue = queue[1:] {
		if instance, is := Recognise(queue[0]); is {
			found = append(found, instance)
		} else {
			queue = append(queue, f[queue[0].PID]...)
		}
	}
	if len(found) == 0 {
		return Instance{}, false
	}
	return found[max(0, slices.IndexFunc(found, func(i Instance) bool { return i.InForeground() }))], true
}

// InForeground reports whether the process lives and has its terminal's keyboard.
func (p Process) InForeground() bool {
	info, ok := p.info()
	return ok && info.foreground
}

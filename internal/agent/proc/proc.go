// Package proc identifies the processes of this machine, in a way that survives the reuse of a pid.
package proc

import (
	"fmt"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/botmux/botmux/internal/agent"
)

// Process identifies one process. The start time tells it from a later process that gets the same pid.
type Process struct {
	PID     int    `json:"pid"`
	Started string `json:"started"`
}

// Info is what the kernel says of a live process.
type Info struct {
	Process      Process
	Parent       int
	InForeground bool
	// StartTicks is the start time as Linux counts it. It is empty on other systems.
	StartTicks string
	// StartTime is the start time as macOS records it. It is zero on other systems.
	StartTime time.Time
}

// Identify returns the live process with this pid.
func Identify(pid int) (Process, bool) {
	info, isAlive := Inspect(pid)
	return info.Process, isAlive
}

// ID is the name by which a conversation knows the process.
func (p Process) ID() agent.ProcessID {
	return agent.ProcessID(fmt.Sprintf("%d@%s", p.PID, p.Started))
}

// Info describes the process, if it still runs.
func (p Process) Info() (info Info, isAlive bool) {
	info, isAlive = Inspect(p.PID)
	return info, isAlive && info.Process == p
}

// Alive reports whether the process still runs. Another process with the same pid does not count.
func (p Process) Alive() bool {
	_, isAlive := p.Info()
	return isAlive
}

// InForeground reports whether the process is alive and receives the keys typed in its terminal.
func (p Process) InForeground() bool {
	info, isAlive := p.Info()
	return isAlive && info.InForeground
}

// minEnvEntries is the least that a real environment has. One that cannot be read may come back as a single entry.
const minEnvEntries = 2

// Environment returns the process's environment variables.
func (p Process) Environment() []string {
	env, _ := (&process.Process{Pid: int32(p.PID)}).Environ()
	if len(env) < minEnvEntries {
		return os.Environ() // not every system reveals a process's environment, so assume that it is like ours
	}
	return env
}

// Arguments returns the process's command line. One that has ended has none.
func (p Process) Arguments() []string {
	arguments, _ := (&process.Process{Pid: int32(p.PID)}).CmdlineSlice()
	return arguments
}

// Lineage returns the process pid, its parent, and so on up to the first process.
func Lineage(pid int) []Process {
	var lineage []Process
	for {
		info, isAlive := Inspect(pid)
		if !isAlive {
			return lineage
		}
		lineage = append(lineage, info.Process)
		pid = info.Parent
	}
}

// Tree maps each pid to the children that the process had at one moment.
type Tree map[int][]Process

// Snapshot lists the children of every process on the machine.
func Snapshot() Tree {
	family := Tree{}
	pids, _ := process.Pids() // if the processes cannot be listed, none is found
	for _, pid := range pids {
		if info, isAlive := Inspect(int(pid)); isAlive {
			family[info.Parent] = append(family[info.Parent], info.Process)
		}
	}
	return family
}

// Descendants returns the children of a process, their children, and so on.
func (t Tree) Descendants(pid int) []Process {
	var found []Process
	for _, child := range t[pid] {
		found = append(append(found, child), t.Descendants(child.PID)...)
	}
	return found
}

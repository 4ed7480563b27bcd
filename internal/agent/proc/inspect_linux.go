package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
)

// bootID differs from one boot to the next. If it cannot be read, start times alone tell processes apart.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

// Fields of /proc/PID/stat, counted from the first one after the command's name.
const (
	fieldState           = 0
	fieldParent          = 1
	fieldGroup           = 2
	fieldForegroundGroup = 5
	fieldThreads         = 17
	fieldStartTime       = 19
)

// Values of fieldState.
const (
	stateStopped = "T"
	stateZombie  = "Z"
	stateDead    = "X"
)

// readStat returns the fields of a process's first thread, or none if that is gone.
func readStat(pid int) []string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // it fails once the thread is gone
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(string(afterName))
	if len(fields) <= fieldStartTime || fields[fieldState] == stateDead || fields[fieldThreads] == "0" {
		return nil
	}
	return fields
}

// Inspect describes a live process. It reads /proc directly to get the start time in clock ticks, which is
// exact and is what the pid file holds. A start time derived from the boot time would drift with the clock.
//
// When any thread but the first calls exec, as in our launcher, the first one becomes
// a zombie, and then gives its place to the caller. The process lives all the while.
func Inspect(pid int) (Info, bool) {
	fields := readStat(pid)
	if fields == nil {
		fields = readStat(pid) // another thread may have just taken its place
	}
	if fields == nil {
		return Info{}, false
	}
	state := fields[fieldState]
	if state == stateZombie && fields[fieldThreads] == "1" {
		return Info{}, false
	}
	parent, err := strconv.Atoi(fields[fieldParent])
	if err != nil {
		return Info{}, false
	}
	return Info{
		Process:      Process{PID: pid, Started: bootID() + "/" + fields[fieldStartTime]},
		Parent:       parent,
		InForeground: fields[fieldGroup] == fields[fieldForegroundGroup] && state != stateStopped,
		StartTicks:   fields[fieldStartTime],
	}, true
}

package terminal

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// countUnread is the ioctl that counts the bytes which wait to be read from a terminal.
const countUnread = unix.TIOCINQ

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
	fieldStartTime       = 19
)

// Values of fieldState.
const (
	stateStopped = "T"
	stateZombie  = "Z"
	stateDead    = "X"
)

// inspect describes a live process. It reads /proc directly to get the start time in clock ticks, which is
// exact and is what the pid file holds. A start time derived from the boot time would drift with the clock.
func inspect(pid int) (procInfo, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return procInfo{}, false
	}
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(string(afterName))
	if len(fields) <= fieldStartTime {
		return procInfo{}, false
	}
	state := fields[fieldState]
	if state == stateZombie || state == stateDead {
		return procInfo{}, false
	}
	parent, err := strconv.Atoi(fields[fieldParent])
	if err != nil {
		return procInfo{}, false
	}
	return procInfo{
		Process:    Process{PID: pid, Started: bootID() + "/" + fields[fieldStartTime]},
		parent:     parent,
		foreground: fields[fieldGroup] == fields[fieldForegroundGroup] && state != stateStopped,
		procStart:  fields[fieldStartTime],
	}, true
}

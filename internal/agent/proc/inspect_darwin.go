package proc

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Process states, from sys/proc.h.
const (
	stateStopped = 4
	stateZombie  = 5
)

// Inspect describes a live process.
func Inspect(pid int) (Info, bool) {
	kinfo, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if pid <= 0 || err != nil || kinfo.Proc.P_stat == stateZombie {
		return Info{}, false
	}
	return Info{
		Process:      Process{PID: pid, Started: strconv.FormatInt(kinfo.Proc.P_starttime.Nano(), 10)},
		Parent:       int(kinfo.Eproc.Ppid),
		InForeground: kinfo.Eproc.Pgid == kinfo.Eproc.Tpgid && kinfo.Proc.P_stat != stateStopped,
		StartTime:    time.Unix(kinfo.Proc.P_starttime.Unix()),
	}, true
}

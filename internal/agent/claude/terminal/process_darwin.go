package terminal

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// countUnread is FIONREAD, the ioctl that counts the bytes which wait to be read from a terminal.
const countUnread = 0x4004667f

// Process states, from sys/proc.h.
const (
	stateStopped = 4
	stateZombie  = 5
)

// inspect describes a live process.
func inspect(pid int) (procInfo, bool) {
	kinfo, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if pid <= 0 || err != nil || kinfo.Proc.P_stat == stateZombie {
		return procInfo{}, false
	}
	return procInfo{
		Process:    Process{PID: pid, Started: strconv.FormatInt(kinfo.Proc.P_starttime.Nano(), 10)},
		parent:     int(kinfo.Eproc.Ppid),
		foreground: kinfo.Eproc.Pgid == kinfo.Eproc.Tpgid && kinfo.Proc.P_stat != stateStopped,
	}, true
}

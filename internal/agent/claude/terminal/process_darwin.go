package terminal

import (
	"strconv"

	"golang.org/x/sys/unix"
)

func inspect(pid int) (procInfo, bool) {
	const stopped, zombie = 4, 5 // from sys/proc.h
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if pid <= 0 || err != nil || k.Proc.P_stat == zombie {
		return procInfo{}, false
	}
	return procInfo{
		Process:    Process{PID: pid, Started: strconv.FormatInt(k.Proc.P_starttime.Nano(), 10)},
		parent:     int(k.Eproc.Ppid),
		foreground: k.Eproc.Pgid == k.Eproc.Tpgid && k.Proc.P_stat != stopped,
	}, true
}

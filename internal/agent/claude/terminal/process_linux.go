package terminal

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
)

var boot = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, start times alone tell processes apart
	return strings.TrimSpace(string(id))
})

// inspect reads /proc itself: a start time in clock ticks is exact, and is what
// the pid file has, while one derived from the boot time drifts with the clock.
func inspect(pid int) (procInfo, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return procInfo{}, false
	}
	const state, parent, group, terminalGroup, started = 0, 1, 2, 5, 19 // counted from behind the name
	f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(f) <= started || f[state] == "Z" || f[state] == "X" {
		return procInfo{}, false
	}
	ppid, err := strconv.Atoi(f[parent])
	return procInfo{
		Process:    Process{PID: pid, Started: boot() + "/" + f[started]},
		parent:     ppid,
		foreground: f[group] == f[terminalGroup] && f[state] != "T",
		stamp:      f[started],
	}, err == nil
}

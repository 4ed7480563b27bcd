package claude

import (
	"os"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

// stamp tells one version of a file from the next. It is zero for a file that is missing.
type stamp struct {
	size     int64
	modified time.Time
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{size: info.Size(), modified: info.ModTime()}
}

// stamps are those of the two files that change when an idle Claude does anything.
type stamps struct{ pidFile, transcript stamp }

func (d *driver) takeStamps() stamps {
	return stamps{pidFile: stampOf(d.saved.Terminal.PidFile()), transcript: stampOf(d.saved.Cursor.Path)}
}

// isIdle reports whether a round has found nothing under way, and a pid file that names the session that we read.
func (d *driver) isIdle(r *round, query agent.Query) bool {
	report := r.report
	waitsForInput := report.Process.State == agent.Running && report.Activity == agent.Idle
	hasWork := report.Turn != nil || len(report.Tasks) > 0 || len(report.Timers) > 0 || len(report.Questions) > 0
	hasInputs := query.Next != nil || len(query.Given) > 0
	staysInSession := r.status.Session == d.saved.Cursor.Session && !d.tracker.isLeaving()
	hasFile := d.saved.Cursor.Path != "" // until then it has to be searched for
	wantsAnotherLook := !report.Wake.IsZero() || d.reader.failing
	return waitsForInput && staysInSession && hasFile && !hasWork && !hasInputs && !wantsAnotherLook
}

// Glance implements agent.Glancer.
func (d *driver) Glance(now time.Time) (isUnchanged bool) {
	if d.idleStamps == nil {
		return false
	}
	const probeSignal = 0 // it is not sent, and only asks whether the process exists
	processExists := syscall.Kill(d.saved.Terminal.PID, probeSignal) == nil
	if !processExists || d.takeStamps() != *d.idleStamps {
		return false
	}
	d.saved.Cursor.Confirmed = now
	return true
}

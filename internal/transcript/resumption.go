package transcript

import "time"

// Resumption works out which timers Claude sets again when it resumes a session. It takes the session's records from
// the start.
//
// Those are the ones that CronCreate has made in that very session, so none from before a /clear, and no wake-up.
// A compaction loses them, unless Claude writes them down again after it, as 2.1.358 does and 2.1.123 does not.
type Resumption struct {
	schedule Schedule
	timers   Timers
}

// NewResumption is for a Claude that reads its cron lines in a zone.
func NewResumption(zone *time.Location) *Resumption {
	return &Resumption{timers: Timers{Zone: zone}}
}

// Add takes the next record.
func (s *Resumption) Add(r Record) {
	r = s.schedule.Sift(r)
	s.timers = s.timers.After(r)
	if r.Kind == KindCompacted {
		s.timers.Pending = nil
	}
	if carried := r.news().carried; carried != nil {
		for _, job := range carried.Jobs {
			s.timers = s.timers.with(job.timer(job.Created.time().In(s.timers.Zone)))
		}
	}
}

// TimersAt returns the timers of a Claude that resumes the session now. It drops those whose time is over.
func (s *Resumption) TimersAt(now time.Time) []Timer {
	var timers []Timer
	for _, timer := range s.timers.without(wakeupID).Pending {
		end := timer.Due
		if timer.Repeats() {
			end = timer.Expires
			timer.Due = nextCronTime(timer.Cron, now.In(s.timers.Zone))
		}
		if end.IsZero() || end.After(now) {
			timers = append(timers, timer)
		}
	}
	return timers
}

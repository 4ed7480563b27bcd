package front

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALoneMessageIsRoutedSoonerThanABurst(t *testing.T) {
	for name, c := range map[string]struct {
		// later are the times at which more messages come after the first.
		later []time.Duration
		want  time.Duration
	}{
		"one message":               {nil, loneGap},
		"two at once":               {[]time.Duration{0}, burstGap},
		"a second close behind":     {[]time.Duration{loneGap / 2}, loneGap/2 + burstGap},
		"a straggler after a burst": {[]time.Duration{loneGap / 2, burstGap}, 2 * burstGap},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var b burst
				arrive := func() { b.begin(direct("ann", "m"))() }
				start := time.Now()
				arrive()
				for _, delay := range c.later {
					time.AfterFunc(delay, arrive)
				}
				b.waitUntilOver(t.Context())
				if waited := time.Since(start); waited != c.want {
					t.Errorf("the router waited %s, want %s", waited, c.want)
				}
			})
		})
	}
}

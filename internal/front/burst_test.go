package front

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func TestALoneMessageIsRoutedSoonerThanABurst(t *testing.T) {
	for name, c := range map[string]struct {
		// later are the times at which more messages come after the first.
		later []time.Duration
		// age is how long before its arrival each message was written.
		age  time.Duration
		want time.Duration
	}{
		"one message":               {want: loneGap},
		"one from a backlog":        {age: time.Minute, want: burstGap},
		"two at once":               {later: []time.Duration{0}, want: burstGap},
		"a second close behind":     {later: []time.Duration{loneGap / 2}, want: loneGap/2 + burstGap},
		"a straggler after a burst": {later: []time.Duration{loneGap / 2, burstGap}, want: 2 * burstGap},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var b burst
				arrive := func() { b.begin(chat.Message{Created: time.Now().Add(-c.age)})() }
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

package conversation_test

import (
	"strings"
	"testing"
	"time"
)

func TestATurnThatWritesAllTheTimeCostsFewCalls(t *testing.T) {
	// The front adds a reaction, takes it away again, and looks once for missed messages.
	const frontsCalls = 3
	for length, most := range map[time.Duration]int{20 * time.Second: 10, 10 * time.Minute: 30} {
		for style, second := range map[string]string{
			"one text":   "agent writes-line More\nwait 1s\n",
			"many texts": "agent writes-line More\nwait 500ms\nagent says Next\nagent works Bash make\nwait 500ms\n",
		} {
			s := newScript()
			_, err := s.runAll("owner m1 write\n")
			if err != nil {
				t.Fatal(err)
			}
			output, err := s.runAll(strings.Repeat(second, int(length.Seconds())) + "agent answers Done\n")
			calls := frontsCalls + strings.Count(output, " send ") + strings.Count(output, " patch ")
			t.Logf("%s for %s: %d calls", style, length, calls)
			if err != nil || calls > most || !strings.Contains(output, "More") {
				t.Errorf("%s for %s cost %d calls, want at most %d (%v):\n%s", style, length, calls, most, err, output)
			}
		}
	}
}

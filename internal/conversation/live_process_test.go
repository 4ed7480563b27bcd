package conversation

import (
	"testing"

	"github.com/botmux/botmux/internal/agent"
)

func TestOnlyAProcessThatStaysIsLive(t *testing.T) {
	for _, c := range []struct {
		phase    Phase
		reported agent.ProcessState
		isLive   bool
	}{
		{Starting, agent.Starting, true},
		{InUse, agent.Running, true},
		{FallingAsleep, agent.Running, false},
		{Restarting, agent.Running, false},
		{Asleep, agent.Exited, false},
		{Waking, agent.Exited, false},
	} {
		state := State{Record: Record{Process: Process{Phase: c.phase}}}
		live := state.LiveProcess(agent.Process{State: c.reported, Pane: "%1"})
		if hasPane := live.Pane != ""; hasPane != c.isLive {
			t.Errorf("%+v: got %+v", c, live)
		}
	}
}

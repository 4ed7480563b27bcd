package claude

// This file finds the stalls that keep Claude from writing the end of a turn. The turn is not over while one lasts.

// noteIfStopped counts it as a stall if Claude's process is stopped in the midst of a turn.
func (t *typist) noteIfStopped(r *round) {
	if t.reader.queue.Open() != nil && !t.saved.Terminal.InForeground() {
		t.lastStall = r.now
	}
}

// noteIfBlocked counts it as a stall if Claude has moved on from a turn whose answer is overdue, and may be unable to draw.
// Claude does nothing else while it waits for its terminal, and its process shows no sign of that.
func (t *typist) noteIfBlocked(r *round, hasLeftSession bool) {
	turn := t.reader.queue.Open()
	hasMovedOn := r.status.State.AtRest() || hasLeftSession
	awaitsAnswer := turn != nil && !turn.HasAnswer() && hasMovedOn && !r.exited
	if !awaitsAnswer {
		return
	}
	r.wakeAt(r.now.Add(shortestSlowPoll))
	if r.now.Sub(r.statusSeenAt) < stallTime {
		return // as a rule the answer follows at once, and it is not to wait for tmux
	}
	screen, err := r.look()
	if err != nil || screen.IsOutputBlocked {
		t.lastStall = r.now
	}
}

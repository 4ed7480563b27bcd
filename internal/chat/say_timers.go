package chat

// The prompts that an agent has scheduled for itself.
const (
	SayTimersKeepAwake Say = "timers_keep_awake"
	SayTimersLost      Say = "timers_lost"
	SayTimersPaused    Say = "timers_paused"
	SayTimersLeft      Say = "timers_left"
	SayTimerOnce       Say = "timer_once"
	SayTimerRepeats    Say = "timer_repeats"
	SayTimerUndated    Say = "timer_undated"
	SayHeldByTimers    Say = "held_by_timers"
)

package chat

// What is said of a schedule, and the buttons below that.
const (
	SayScheduleMade     Say = "schedule_made"
	SayScheduleNextRuns Say = "schedule_next_runs"
	SayScheduleOnlyRun  Say = "schedule_only_run"
	SayRunsInNewThread  Say = "runs_in_new_thread"
	SayRunsHere         Say = "runs_here"
	SayScheduleList     Say = "schedule_list"
	SayScheduleEntry    Say = "schedule_entry"
	SayScheduleIsDue    Say = "schedule_is_due"
	SayScheduleIsPaused Say = "schedule_is_paused"
	SayNoSchedules      Say = "no_schedules"
	SaySchedulePaused   Say = "schedule_paused"
	SayScheduleResumed  Say = "schedule_resumed"
	SayScheduleStarted  Say = "schedule_started"
	SayScheduleDeleted  Say = "schedule_deleted"
	SayRunNow           Say = "run_now"
	SayPauseSchedule    Say = "pause_schedule"
	SayResumeSchedule   Say = "resume_schedule"
	SayDeleteSchedule   Say = "delete_schedule"
	SayScheduleExamples Say = "schedule_examples"
)

// Why a /schedule is refused, or a run is not made.
const (
	SayScheduleUnreadable  Say = "schedule_unreadable"
	SayScheduleNoPrompt    Say = "schedule_no_prompt"
	SaySchedulePast        Say = "schedule_past"
	SayScheduleNever       Say = "schedule_never"
	SayScheduleTooFrequent Say = "schedule_too_frequent"
	SayScheduleOnlyText    Say = "schedule_only_text"
	SayTooManySchedules    Say = "too_many_schedules"
	SayNoSuchSchedule      Say = "no_such_schedule"
	SayNotYourSchedule     Say = "not_your_schedule"
	SayScheduleBusy        Say = "schedule_busy"
	SayMakerNotLetIn       Say = "maker_not_let_in"
	SayItsThreadIsClosed   Say = "its_thread_is_closed"
	SayItsThreadIsAdopted  Say = "its_thread_is_adopted"
)

// The runs of a schedule.
const (
	SayScheduleRun      Say = "schedule_run"
	SayRunIsFor         Say = "run_is_for"
	SayRunOnDemand      Say = "run_on_demand"
	SayRunIsLate        Say = "run_is_late"
	SayRunsMissed       Say = "runs_missed"
	SayRunPrevented     Say = "run_prevented"
	SayRunSkipped       Say = "run_skipped"
	SayScheduleUnposted Say = "schedule_unposted"
)

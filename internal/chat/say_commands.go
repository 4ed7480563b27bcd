package chat

// The replies to commands.
const (
	SayNoArgs         Say = "no_args"
	SayNoConversation Say = "no_conversation"
	SayNoneYet        Say = "none_yet"
	SayThreadTaken    Say = "thread_taken"
	SayUsageModel     Say = "usage_model"
	SayAsleep         Say = "asleep"
	SayNoScreen       Say = "no_screen"
	SayStopping       Say = "stopping"
	SayNothingRuns    Say = "nothing_runs"
	SayStillWaiting   Say = "still_waiting"
	SayRunsNext       Say = "runs_next"
	SayTasksGoOn      Say = "tasks_go_on"
	SayStoppingTasks  Say = "stopping_tasks"
	SayStopTasksFirst Say = "stop_tasks_first"
	SayRestarting     Say = "restarting"
	SayNotManaged     Say = "not_managed"
	SayNotAdopted     Say = "not_adopted"
	SayClosed         Say = "closed"
	SayDetached       Say = "detached"
	SayCleared        Say = "cleared"
	SayModelSet       Say = "model_set"
	SayRan            Say = "ran"
)

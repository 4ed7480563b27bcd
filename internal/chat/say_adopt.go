package chat

// Adopting.
const (
	SayAdoptPick     Say = "adopt_pick"
	SayAdoptRow      Say = "adopt_row"
	SayAdoptButton   Say = "adopt_button"
	SayAdoptNone     Say = "adopt_none"
	SayAdoptNoTarget Say = "adopt_no_target"
	SayAdoptNameIt   Say = "adopt_name_it"
	SayAdoptGone     Say = "adopt_gone"
	SayAdoptTaken    Say = "adopt_taken"
	SayAdoptWarn     Say = "adopt_warn"
	SayAdopted       Say = "adopted"
	SayLastExchange  Say = "last_exchange"
	SayCancel        Say = "cancel"

	SayApprovalsOutOfReach Say = "approvals_out_of_reach"
	SayQuitAndResume       Say = "quit_and_resume"
	SayResumeInPrivate     Say = "resume_in_private"
	SayResumeHere          Say = "resume_here"
)

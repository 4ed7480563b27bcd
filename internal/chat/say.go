package chat

// Say names a sentence; package render has it in English and in Chinese.
// The values are stored in the outbox, so they never change.
type Say string

// SayVerbatim is its one argument.
const SayVerbatim Say = "verbatim"

// How a turn ended.
const (
	SayNoAnswer     Say = "no_answer"
	SayInterrupted  Say = "interrupted"
	SayThrottled    Say = "throttled"
	SayFailed       Say = "failed"
	SayAdviceRetry  Say = "advice_retry"
	SayAdviceSignIn Say = "advice_sign_in"
	SayAdviceOther  Say = "advice_other"
	SayAtTerminal   Say = "at_terminal"
	SayAfterTask    Say = "after_task"
	SayByItself     Say = "by_itself"
	SayContinue     Say = "continue"
)

// Messages that did not reach Claude.
const (
	SayUnconfirmed    Say = "unconfirmed"
	SayWithdrawn      Say = "withdrawn"
	SayBlocked        Say = "blocked"
	SayLost           Say = "lost"
	SayLostForGood    Say = "lost_for_good"
	SayTooOld         Say = "too_old"
	SayRecalled       Say = "recalled"
	SayTooLong        Say = "too_long"
	SayTooManyWaiting Say = "too_many_waiting"
	SayTooManyRunning Say = "too_many_running"
	SayUnsupported    Say = "unsupported"
	SayUnread         Say = "unread"
	SayEmpty          Say = "empty"
	SayStranger       Say = "stranger"
	SayOwnersOnly     Say = "owners_only"
	SaySendAgain      Say = "send_again"
)

// Messages that wait.
const (
	SayHeldDraft    Say = "held_draft"
	SayHeldDialog   Say = "held_dialog"
	SayHeldLimit    Say = "held_limit"
	SayHeldBusy     Say = "held_busy"
	SayHeldAway     Say = "held_away"
	SayHeldClash    Say = "held_clash"
	SayStash        Say = "stash"
	SaySendNow      Say = "send_now"
	SayNoLongerHeld Say = "no_longer_held"
)

// Usage limits.
const (
	SayLimitHit      Say = "limit_hit"
	SayLimitSession  Say = "limit_session"
	SayLimitWeekly   Say = "limit_weekly"
	SayLimitSpend    Say = "limit_spend"
	SayLimitOther    Say = "limit_other"
	SayLimitResets   Say = "limit_resets"
	SayLimitWasReset Say = "limit_was_reset"
	SayLimitUnknown  Say = "limit_unknown"
	SayLimitArmed    Say = "limit_armed"
	SayLimitUnarmed  Say = "limit_unarmed"
	SayLimitStill    Say = "limit_still"
	SayLimitOver     Say = "limit_over"
)

// The process and its session.
const (
	SayDied         Say = "died"
	SayNoStart      Say = "no_start"
	SayExited       Say = "exited"
	SayEnded        Say = "ended"
	SayUnreadable   Say = "unreadable"
	SayAmbiguous    Say = "ambiguous"
	SayClash        Say = "clash"
	SayDirGone      Say = "dir_gone"
	SayDirForbidden Say = "dir_forbidden"
	SayBroken       Say = "broken"
)

// Commands.
const (
	SayHelpTitle      Say = "help_title"
	SayHelpBody       Say = "help_body"
	SayHelpOwners     Say = "help_owners"
	SayNoArgs         Say = "no_args"
	SayNoConversation Say = "no_conversation"
	SayNoneOpen       Say = "none_open"
	SayListRow        Say = "list_row"
	SayThreadTaken    Say = "thread_taken"
	SayStarted        Say = "started"
	SayNoDir          Say = "no_dir"
	SayOutside        Say = "outside"
	SayUsageCd        Say = "usage_cd"
	SayUsageModel     Say = "usage_model"
	SayUsagePerson    Say = "usage_person"
	SayAllowed        Say = "allowed"
	SayRevoked        Say = "revoked"
	SayStillListed    Say = "still_listed"
	SayStatus         Say = "status"
	SayUnknown        Say = "unknown"
	SayStateAsleep    Say = "state_asleep"
	SayStateStarting  Say = "state_starting"
	SayStateIdle      Say = "state_idle"
	SayStateWorking   Say = "state_working"
	SayStateWaiting   Say = "state_waiting"
	SayStateBroken    Say = "state_broken"
	SayStateLimited   Say = "state_limited"
	SayAsleep         Say = "asleep"
	SayNoScreen       Say = "no_screen"
	SayStopping       Say = "stopping"
	SayNothingRuns    Say = "nothing_runs"
	SayStillWaiting   Say = "still_waiting"
	SayRestarting     Say = "restarting"
	SayNotManaged     Say = "not_managed"
	SayNotAdopted     Say = "not_adopted"
	SayClosed         Say = "closed"
	SayDetached       Say = "detached"
	SayCleared        Say = "cleared"
	SayModelSet       Say = "model_set"
	SayMoved          Say = "moved"
	SayRan            Say = "ran"
)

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
)

// Cards.
const (
	SayAskTool         Say = "ask_tool"
	SayAskQuestion     Say = "ask_question"
	SayAskPlan         Say = "ask_plan"
	SayAskDialog       Say = "ask_dialog"
	SayAllow           Say = "allow"
	SayAllowAlways     Say = "allow_always"
	SayAlwaysCommand   Say = "always_command"
	SayAlwaysFile      Say = "always_file"
	SayAlwaysTool      Say = "always_tool"
	SayDeny            Say = "deny"
	SayReason          Say = "reason"
	SayApprove         Say = "approve"
	SayKeepPlanning    Say = "keep_planning"
	SayFeedback        Say = "feedback"
	SayOwnAnswer       Say = "own_answer"
	SaySend            Say = "send"
	SayEscape          Say = "escape"
	SayChose           Say = "chose"
	SayElsewhere       Say = "elsewhere"
	SayOutdated        Say = "outdated"
	SayWorking         Say = "working"
	SayWorked          Say = "worked"
	SayStep            Say = "step"
	SayThinking        Say = "thinking"
	SayStop            Say = "stop"
	SayClickTaken      Say = "click_taken"
	SayClickDenied     Say = "click_denied"
	SayClickSpent      Say = "click_spent"
	SayClickIncomplete Say = "click_incomplete"
	SayClickFailed     Say = "click_failed"
)

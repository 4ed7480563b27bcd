package chat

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

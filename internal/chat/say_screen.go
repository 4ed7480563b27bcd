package chat

// The terminal as text, with its keys.
const (
	SayScreenTitle   Say = "screen_title"
	SayKeySpace      Say = "key_space"
	SayKeyText       Say = "key_text"
	SayKeyLine       Say = "key_line"
	SayRefresh       Say = "refresh"
	SayEnterCosts    Say = "enter_costs"
	SayEnterNotWhole Say = "enter_not_whole"
	SayKeyNotPressed Say = "key_not_pressed"
	SayScreenPaused  Say = "screen_paused"
)

package agent

// Terminal is what a person at the agent's terminal would see. Its fields are empty if that cannot be read.
// After an exit, Text has the process's last output, whether it was asked for or not.
type Terminal struct {
	Text string

	// View changes whenever a key could come to mean something else.
	View ViewID
	// Keys are those that a person in the chat may press now. There are none while the agent
	// takes inputs as usual, and never one that would pay, or approve more than Text shows.
	Keys []Key
	// Withheld says why KeyEnter is not among the keys. It is empty if it is, or if there are none.
	Withheld Withheld
}

// ViewID names what a terminal shows.
type ViewID string

// Key is a key that a person can press from the chat.
type Key string

// The keys.
const (
	KeyUp       Key = "up"
	KeyDown     Key = "down"
	KeyLeft     Key = "left"
	KeyRight    Key = "right"
	KeyTab      Key = "tab"
	KeyShiftTab Key = "shift_tab"
	KeySpace    Key = "space"
	KeyEnter    Key = "enter"
	KeyEscape   Key = "escape"
	KeyText     Key = "text" // types one line, with no Enter after it
)

// Withheld is a reason why Enter may not be pressed from the chat.
type Withheld string

// The reasons.
const (
	WithheldCostsMoney Withheld = "costs_money" // it would choose something that is paid for
	WithheldNotWhole   Withheld = "not_whole"   // it would approve or submit something that is not shown whole
)

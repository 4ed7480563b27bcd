package schedule

import (
	"errors"
	"strings"
	"time"
)

// The errors of Parse.
var (
	ErrUnreadable  = errors.New("the time cannot be read")
	ErrNoPrompt    = errors.New("there is no prompt after the time")
	ErrPast        = errors.New("the time has passed")
	ErrNever       = errors.New("there is no such date")
	ErrTooFrequent = errors.New("the runs are too close together")
)

// Request is a schedule as somebody asked for it.
type Request struct {
	Rule Rule
	// Words is the WHEN part, and Prompt the rest. Both are as they were typed.
	Words, Prompt string
}

// separator is what may stand between the time and the prompt.
var separator = leading(`(?: *[,:;、。]|\.(?:\s|$))?`)

// Parse reads "WHEN PROMPT". now is in the configured zone. What could be meant in two ways is ErrUnreadable.
func Parse(text string, now time.Time) (Request, error) {
	text = strings.TrimFunc(text, isBlank)
	folded := fold(text)
	for _, form := range forms {
		when, said := form.match(folded)
		if when == "" {
			continue
		}
		rest := folded[len(when):]
		if isInDoubt(when, rest, said) {
			return Request{}, ErrUnreadable
		}
		timing, err := form.read(said, now)
		if err != nil {
			return Request{}, err
		}
		words, typedRest := cutTyped(text, when)
		_, prompt := cutTyped(typedRest, separator().FindString(rest))
		return checked(Request{Rule{timing}, words, strings.TrimFunc(prompt, isBlank)}, now)
	}
	return Request{}, ErrUnreadable
}

func checked(request Request, now time.Time) (Request, error) {
	switch {
	case request.Rule.Next(now).IsZero():
		return Request{}, ErrPast
	case request.Prompt == "":
		return Request{}, ErrNoPrompt
	default:
		return request, nil
	}
}

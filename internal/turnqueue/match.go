package turnqueue

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// Tag is the random fingerprint that opens a typed message, such as "[lark:k3f9x2]".
type Tag string

const (
	tagPrefix = "[lark:"
	// tagLength is the number of random characters in a tag.
	tagLength = 6
)

// NewTag makes a tag from the first six characters of a random string of letters and digits.
func NewTag(random string) Tag { return Tag(tagPrefix + strings.ToLower(random[:tagLength]) + "]") }

var (
	// leadingImages matches the placeholders that Claude Code puts in front of a paste that has images.
	leadingImages = regexp.MustCompile(`^(\[Image #\d+\]\s*)+`)
	leadingTag    = regexp.MustCompile(`^\s*(\[lark:[a-z0-9]{6}\])\s*`)
	anyTag        = regexp.MustCompile(`\[lark:[a-z0-9]{6}\] ?`)
	// damagedTag matches a tag that lost or gained a few characters while it was typed, or that was lost entirely.
	damagedTag = regexp.MustCompile(`^(\S{0,16}\]|\S{0,3}\[?lark\S{0,12})? ?$`)
)

func afterImages(prompt string) string { return prompt[len(leadingImages.FindString(prompt)):] }

// CutTag splits a prompt into the tag that opens it, if any, and the rest.
func CutTag(prompt string) (Tag, string) {
	text := afterImages(prompt)
	if match := leadingTag.FindStringSubmatch(text); match != nil {
		return Tag(match[1]), text[len(match[0]):]
	}
	return "", prompt
}

// WithoutTags takes the tags out of a text that quotes prompts.
func WithoutTags(text string) string { return anyTag.ReplaceAllString(text, "") }

// Expected is a chat message that was typed into Claude, and is now expected to appear in the transcript.
type Expected struct {
	ID chat.InputKey
	// Tag is empty for a skill, whose arguments a tag would spoil. It is known by its name instead.
	Tag Tag
	// Text is all that was typed, tag included.
	Text    string
	TypedAt time.Time
	// Accepted says that Claude was seen to queue it under its tag.
	Accepted bool
	// GivenUp says that the sender was already told that the message did not get through.
	// It can still join a turn, if Claude runs it after all.
	GivenUp bool
}

// Opens reports whether prompt starts with the message's tag.
func (m Expected) Opens(prompt string) bool {
	tag, _ := CutTag(prompt)
	return tag != "" && tag == m.Tag
}

// Is reports whether prompt is exactly what was typed.
func (m Expected) Is(prompt string) bool {
	return transcript.Normalise(prompt) == transcript.Normalise(m.Text)
}

// match returns the expected messages that are in a record's text: a skill by its name, and any other by its tag.
func (q *Queue) match(r transcript.Record) []*Expected {
	if !strings.HasPrefix(r.Text, "/") {
		return q.matchByTag(r.Text)
	}
	name, _ := chat.CutWord(r.Text)
	for _, m := range q.expected {
		typedName, _ := chat.CutWord(m.Text)
		isSameSkill := m.Tag == "" && typedName == name
		// One that was given up on has to match in full, or it would claim a later call of the same skill.
		isCloseEnough := !m.GivenUp || m.Is(r.Text)
		if isSameSkill && isCloseEnough && m.wasTypedBefore(r) {
			return []*Expected{m}
		}
	}
	return q.matchByTag(r.Text)
}

// wasTypedBefore allows for records having whole milliseconds.
func (m Expected) wasTypedBefore(r transcript.Record) bool {
	return !r.Time.Before(m.TypedAt.Truncate(time.Millisecond))
}

// matchByTag returns the expected messages that are in a prompt. There can be several, or a draft may stand
// in front, because whatever is in the input box is submitted together.
//
// A tag counts if it opens the prompt, or if its message's whole text follows it.
// So a tag that one message merely quotes does not match.
func (q *Queue) matchByTag(prompt string) []*Expected {
	if len(q.expected) == 0 || !strings.Contains(prompt, tagPrefix) {
		return nil
	}
	var found []*Expected
	rest := transcript.Normalise(afterImages(prompt))
	for {
		message, at := q.firstTagIn(rest, found)
		if message == nil {
			return found
		}
		after, hasWholeText := strings.CutPrefix(rest[at:], transcript.Normalise(message.Text))
		opensPrompt := at == 0 && len(found) == 0
		if hasWholeText || opensPrompt {
			found = append(found, message)
		}
		if !hasWholeText {
			return found // it is unknown where this message ends, so any further tag may be a quotation
		}
		rest = after
	}
}

// firstTagIn returns the message whose tag comes first in text, and the tag's position. It ignores those in skip.
func (q *Queue) firstTagIn(text string, skip []*Expected) (first *Expected, at int) {
	at = len(text)
	for _, m := range q.expected {
		i := strings.Index(text, string(m.Tag))
		if m.Tag != "" && i >= 0 && i < at && !slices.Contains(skip, m) {
			first = m
			at = i
		}
	}
	return first, at
}

// matchByText is the fallback for a prompt whose tag was damaged.
// It returns the oldest message whose text, apart from the tag, is the whole prompt.
func (q *Queue) matchByText(r transcript.Record) []*Expected {
	if len(q.expected) == 0 || r.Origin != transcript.OriginHuman {
		return nil
	}
	if tag, _ := CutTag(r.Text); tag != "" {
		return nil
	}
	prompt := transcript.Normalise(r.Text)
	for _, m := range q.expected {
		if m.Accepted || m.GivenUp || !m.wasTypedBefore(r) {
			continue
		}
		_, text := CutTag(m.Text)
		head, endsInText := strings.CutSuffix(prompt, transcript.Normalise(text))
		if endsInText && damagedTag.MatchString(head) {
			return []*Expected{m}
		}
	}
	return nil
}

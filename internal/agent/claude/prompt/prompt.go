// Package prompt turns a chat message into text for Claude's input box, so that it
// arrives whole and is never taken for a command or a key. It has no I/O.
package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/turnqueue"
)

// Input is a message with all that was fetched for it.
type Input struct {
	Text string
	// Owner says that the sender may have Claude read any file by naming it.
	Owner     bool
	Quoted    []string
	Forwarded []string
	Thread    []string
	// Files are the paths of its saved attachments.
	Files []string
	// Missing names what could not be read.
	Missing []string
}

// Compose returns what to paste. The tag in front keeps Claude from taking "!", "/" or "exit"
// for a command. The space behind keeps Enter from completing a word or escaping a newline.
func Compose(tag turnqueue.Tag, in Input) string {
	return string(tag) + " " + joinParts(in.words(), in.Context()) + " "
}

// ComposeSkill returns what to paste to run a skill. Its arguments are the message's words and nothing else.
func ComposeSkill(name string, in Input) string {
	arguments := in.words()
	if arguments == "" {
		// An older Claude that lacks the skill would offer similar ones, and Enter would run the first.
		// It offers none behind a no-break space, which is trimmed from the arguments.
		return "/" + name + " \u00a0"
	}
	return "/" + name + " " + arguments + " "
}

func (in Input) words() string {
	if in.Owner {
		return Clean(in.Text)
	}
	return Defuse(Clean(in.Text))
}

// Context is all that came with the message's words. It is empty if nothing did.
func (in Input) Context() string {
	quoted := chat.Extras{Thread: in.Thread, Quoted: in.Quoted, Forwarded: in.Forwarded}
	parts := agent.Quotations(quoted, func(text string) string { return Defuse(Clean(text)) })
	for _, path := range in.Files {
		parts = append(parts, fmt.Sprintf(`Attached: @"%s"`, path)) // Claude Code reads it, with no permission prompt
	}
	if len(in.Missing) > 0 {
		parts = append(parts, Defuse(Clean("(Could not be read: "+strings.Join(in.Missing, ", ")+")")))
	}
	return joinParts(parts...)
}

func joinParts(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\u0085", "\n")

// Clean removes what a terminal would take for a key or for the end of the paste.
func Clean(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, newlines.Replace(text)))
}

var (
	// An @ that starts a word, also behind full-width punctuation or something that Claude Code drops.
	fileMention = regexp.MustCompile(`(^|[^!-~])@`)
	// An image path that ends a line, or stands before another path, as when files are dragged in.
	// Each ~ stands for what may be dropped on the way: invisible characters and a shell's escapes.
	imagePath = regexp.MustCompile(strings.ReplaceAll(
		`(?im)(\.~(?:p~n~g|j~p~e?~g|g~i~f|w~e~b~p|b~m~p)['"\p{Cf}\\]*)([\t\pZ\p{Cf}]*$|[\t\pZ][\t\pZ\p{Cf}]*(?:/|[a-z]:\\))`, "~", `[\p{Cf}\\]*`))
)

// Defuse keeps Claude Code from reading the files that text names, which it would do unchecked.
func Defuse(text string) string {
	text = fileMention.ReplaceAllString(text, `$1\@`)
	return imagePath.ReplaceAllString(text, "$1 .$2")
}

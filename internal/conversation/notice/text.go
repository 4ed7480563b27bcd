package notice

import (
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/chat"
)

// lastLines returns the end of a Markdown text: at most limit bytes, from the start of a line if there is one.
func lastLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	cut := len(text) - limit
	if lineEnd := strings.IndexByte(strings.TrimRight(text[cut:], "\n"), '\n'); lineEnd >= 0 {
		cut += lineEnd + 1
	}
	opening := "…\n\n"
	isInCode := strings.Count(text[:cut], "```")%2 == 1
	if isInCode {
		opening += "```\n"
	}
	return opening + strings.ToValidUTF8(text[cut:], "")
}

// addList has a line for each of the first items, and counts the rest.
func addList[Item any](reply chat.Reply, heading chat.Say, items []Item, line func(Item) chat.Phrase) chat.Reply {
	if len(items) == 0 {
		return reply
	}
	reply = reply.Add(heading)
	for _, item := range items[:min(len(items), maxListed)] {
		reply = reply.AddPhrase(line(item))
	}
	if more := len(items) - maxListed; more > 0 {
		reply = reply.Add(chat.SayMoreTasks, chat.Number(more))
	}
	return reply
}

func shortLine(text string) chat.Arg { return chat.Text(chat.OneLine(text, maxStep)) }

// withoutControls replaces line breaks and other control characters, which a terminal would take for keys.
func withoutControls(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// Package readable turns an entry of a stream into what a person wants to read of it:
// no tags, XML or JSON, and none of the secrets that a mask knows.
// The agents' tools have different names, so it need not be told whose an entry is.
package readable

import (
	"cmp"
	"html"
	"regexp"
	"strings"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

// Entry makes an entry of an agent that works in a directory readable. It leaves the Person of a prompt to the caller.
func Entry(stored *transcript.Entry, mask secret.Mask, directory string) chat.Entry {
	entry := describe(stored, mask)
	entry.ID = chat.EntryID(stored.ID)
	entry.Time = stored.Time
	for i, call := range entry.Calls {
		if call.Command == "" {
			entry.Calls[i].Subject = strings.TrimPrefix(call.Subject, directory+"/")
		}
	}
	return entry
}

// TagOf returns the agent.Input.Tag that opens the text of a prompt's entry, or "".
func TagOf(prompt string) string {
	tag, _ := turnqueue.CutTag(prompt)
	return strings.TrimSuffix(strings.TrimPrefix(string(tag), "[lark:"), "]")
}

func describe(stored *transcript.Entry, mask secret.Mask) chat.Entry {
	text := mask.Text(turnqueue.WithoutTags(stored.Text))
	switch {
	case stored.Error:
		return chat.Entry{Kind: chat.EntryFailure, Text: text}
	case stored.Role == transcript.RoleUser:
		return chat.Entry{Kind: chat.EntryPrompt, Text: strings.TrimSpace(text)}
	case stored.Role == transcript.RoleAssistant:
		return answer(text, stored.Tools, mask)
	case stored.Role == transcript.RoleTool:
		entry := chat.Entry{Kind: chat.EntryResults}
		for _, tool := range stored.Tools {
			entry.Results = append(entry.Results, Result(tool, mask))
		}
		return entry
	}
	return note(text)
}

func answer(text string, tools []transcript.Tool, mask secret.Mask) chat.Entry {
	entry := chat.Entry{Kind: chat.EntryAnswer, Markdown: text}
	for _, tool := range tools {
		call, plan := describeCall(tool, mask)
		entry.Calls = append(entry.Calls, call)
		if plan != "" {
			entry.Markdown += "\n\n" + plan
		}
	}
	return entry
}

// fixedNotes are the entries that always have the same text, by that text.
var fixedNotes = map[string]chat.EntryKind{
	textOf(transcript.KindInterrupt): chat.EntryInterrupted,
	textOf(transcript.KindCompacted): chat.EntryCompacted,
	textOf(transcript.KindRejected):  chat.EntrySentBack,
	rollout.SentBackText:             chat.EntrySentBack,
}

func textOf(kind transcript.Kind) string { return transcript.Record{Kind: kind}.Entry("").Text }

var xmlTag = regexp.MustCompile(`</?[a-z][a-z_-]*( [^<>]*)?>`)

// note describes what the agent, or a program, has written in the place of a prompt.
func note(text string) chat.Entry {
	if kind, isFixed := fixedNotes[text]; isFixed {
		return chat.Entry{Kind: kind}
	}
	summary := element(text, "summary")
	if strings.HasPrefix(text, "<task-notification>") && summary != "" {
		return chat.Entry{Kind: chat.EntryTask, Text: summary, Markdown: cmp.Or(element(text, "result"), element(text, "event"))}
	}
	if strings.HasPrefix(text, "<") {
		text = xmlTag.ReplaceAllString(text, "")
	}
	return chat.Entry{Kind: chat.EntryNote, Text: strings.TrimSpace(text)}
}

// element returns the text in the first XML element of a name, which may lack its end.
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inner, _, _ := strings.Cut(rest, "</"+name+">")
	return html.UnescapeString(strings.TrimSpace(inner))
}

// hider returns what hides the secrets in a text. One that was cut may end within a secret.
func hider(mask secret.Mask, isCut bool) func(string) string {
	if isCut {
		return mask.Screen
	}
	return mask.Text
}

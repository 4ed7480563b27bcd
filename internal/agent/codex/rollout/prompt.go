package rollout

import (
	"encoding/json"
	"strings"
)

// GroupNote opens the line with which botmux begins a prompt, to say who of a group has written it.
const GroupNote = "[Written in a group chat by "

const (
	// replyStart and replyEnd enclose what the terminal's form sends in reply to the questions of a KindMessage.
	replyStart = "<send_user_message_question_reply>"
	replyEnd   = "</send_user_message_question_reply>"
	// requestHeading follows the notes that an editor puts in front of a prompt, each under a heading.
	requestHeading = "\n## My request for Codex:"
)

// writtenByPerson returns a prompt without what botmux, the terminal or an editor has put around it.
func writtenByPerson(sender ClientID, parts []part) string {
	if sender.Tag() != "" {
		return textOf(withoutGroupNote(parts))
	}

	text := textOf(parts)
	if answers := answersInReply(text); len(answers) > 0 {
		return strings.Join(answers, "\n")
	}
	_, request, hasRequest := strings.Cut(text, requestHeading)
	if hasRequest && strings.HasPrefix(strings.TrimSpace(text), "# ") {
		return strings.TrimSpace(request)
	}
	return text
}

// withoutGroupNote takes the note's line out of the first part. In a legacy thread, that part has all of the text.
func withoutGroupNote(parts []part) []part {
	if len(parts) == 0 || !strings.HasPrefix(parts[0].Text, GroupNote) {
		return parts
	}
	_, rest, isWholeLine := strings.Cut(parts[0].Text, "\n")
	if !isWholeLine {
		return parts
	}
	return append([]part{{Text: rest}}, parts[1:]...)
}

// answersInReply returns none for a prompt that the terminal's form has not sent.
func answersInReply(prompt string) []string {
	list, isReply := strings.CutPrefix(prompt, replyStart)
	if !isReply {
		return nil
	}
	var replies []struct{ Answer string }
	_ = json.Unmarshal([]byte(strings.TrimSuffix(list, replyEnd)), &replies) // then a person has typed it
	var answers []string
	for _, reply := range replies {
		answers = append(answers, reply.Answer)
	}
	return answers
}

package front

import (
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// chatLog words the messages of a forwarded bundle for the agent, each behind the name of who said it.
func chatLog(messages []chat.Message) []string {
	names := speakerNames(messages)
	var log []string
	for _, m := range messages {
		var parts []string
		if m.Text != "" {
			parts = append(parts, m.Text)
		}
		for _, attachment := range m.Attachments {
			parts = append(parts, "[attached: "+attachmentName(attachment)+"]")
		}
		for _, kind := range m.Unreadable {
			parts = append(parts, "["+kind+": could not be read]")
		}
		if parts != nil {
			log = append(log, names[m.Sender]+": "+strings.Join(parts, " "))
		}
	}
	return log
}

// speakerNames has a name for each sender. Lark does not always give one, so
// a mention supplies it, or else the senders are numbered as they first speak.
func speakerNames(messages []chat.Message) map[chat.UserID]string {
	names := map[chat.UserID]string{}
	for _, m := range messages {
		for _, person := range m.Mentions {
			names[person.ID] = person.Name
		}
	}
	numbered := 0
	for _, m := range messages {
		switch {
		case m.SenderName != "":
			names[m.Sender] = m.SenderName
		case names[m.Sender] == "" && m.FromBot:
			numbered++
			names[m.Sender] = "Bot " + strconv.Itoa(numbered)
		case names[m.Sender] == "":
			numbered++
			names[m.Sender] = "Person " + strconv.Itoa(numbered)
		}
	}
	return names
}

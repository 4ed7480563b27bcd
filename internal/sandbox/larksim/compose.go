package larksim

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// compose gives a message the form that Lark's clients give it.
func compose(w *world, say Say) *stored {
	m := &stored{
		Message:  Message{Sender: say.From, Created: say.Created, Text: say.Text, Files: slices.Clone(say.Files)},
		mentions: slices.Clone(say.Mentions),

		senderName:       say.Name,
		omitsThreadID:    say.Topic || say.OmitThreadID,
		failsAsOriginals: say.FailsAsOriginals,
	}
	for i, file := range m.Files {
		m.Files[i].Key = cmp.Or(file.Key, w.newID(file.kind().prefix))
	}
	text := say.Text
	if say.AtBot {
		m.mentions = append(m.mentions, chat.Person{ID: BotID, Name: BotName})
		text = mentionKey(len(m.mentions)-1) + " " + text
	}
	for _, inner := range say.Forward {
		child := compose(w, inner)
		child.ID = chat.MessageID(w.newID("om"))
		if child.Created.IsZero() {
			child.Created = w.stamp()
		}
		m.forwarded = append(m.forwarded, child)
		m.Files = append(m.Files, child.Files...) // Lark serves them under the bundle's id.
	}
	switch {
	case say.Body.Type != "":
		m.Body = say.Body
	case len(m.forwarded) > 0:
		m.Body = chat.Body{Type: "merge_forward", Content: "Merged and Forwarded Message"}
	case len(m.Files) == 0:
		m.Body = chat.Body{Type: chat.BodyText, Content: encode(object{"text": text})}
	case len(m.Files) == 1 && text == "":
		file := m.Files[0]
		m.Body = chat.Body{Type: file.kind().body, Content: encode(file.reference())}
	default:
		m.Body = postWithFiles(text, m.Files)
	}
	return m
}

var mentionKeys = regexp.MustCompile(`@_user_\d+`)

// postWithFiles returns the rich text that a client makes of a text with files, or of several files.
func postWithFiles(text string, files []File) chat.Body {
	var lines [][]object
	for line := range strings.SplitSeq(text, "\n") {
		var nodes []object
		keys := mentionKeys.FindAllString(line, -1)
		for i, words := range mentionKeys.Split(line, -1) {
			nodes = append(nodes, object{"tag": "text", "text": words})
			if i < len(keys) {
				nodes = append(nodes, object{"tag": "at", "user_id": keys[i], "user_name": ""})
			}
		}
		lines = append(lines, nodes)
	}
	var attached []object
	for _, file := range files {
		if file.Image {
			lines = append(lines, []object{{"tag": "img", "image_key": file.Key}})
		} else {
			attached = append(attached, file.reference())
		}
	}
	return chat.Body{Type: "post", Content: encode(object{"title": "", "content": lines, "files": attached})}
}

func mentionKey(index int) string { return "@_user_" + strconv.Itoa(index+1) }

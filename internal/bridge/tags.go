package bridge

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// MessageWithTag returns the chat message that a conversation's agent knows by a tag, or "".
func MessageWithTag(st store.Host, id chat.ConversationID, tag string) chat.MessageID {
	input, _ := st.InputWithTag(id, tag) // a stream is complete without it
	if input == nil {
		return ""
	}
	return input.Content.To.ReplyTo
}

// SenderWithTag returns who wrote the message that a conversation's agent knows by a tag. It is zero if that is not known.
func SenderWithTag(st store.Host, id chat.ConversationID, tag string) chat.Person {
	input, _ := st.InputWithTag(id, tag) // a prompt can be read without it
	if input == nil {
		return chat.Person{}
	}
	return personOf(input.Content.From)
}

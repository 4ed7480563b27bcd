package front

import (
	"slices"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

func TestAChatLogSaysWhoSaidWhat(t *testing.T) {
	got := chatLog([]chat.Message{
		{Sender: "ann", SenderName: "Ann", Text: "@Bo look", Mentions: []chat.Person{{ID: "bo", Name: "Bo"}}},
		{Sender: "bo", Attachments: []chat.Attachment{{Name: "a.log"}}},
		{Sender: "cy", Text: "me too"},
		{Sender: "cy", Forwarded: true},
		{Sender: "cli_1", FromBot: true, Text: "Alert", Unreadable: []string{"card"}},
		{Sender: "cy", Text: "again"},
	})
	want := []string{"Ann: @Bo look", "Bo: [attached: a.log]", "Person 1: me too", "Bot 2: Alert [card: could not be read]", "Person 1: again"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
)

func TestStatusNamesEachConversationsAgent(t *testing.T) {
	active := time.Now().Add(-80 * time.Hour)
	status := control.Status{Conversations: []control.Conversation{
		{ID: "c1", Agent: chat.Codex, State: chat.Idle, Pane: "%1", Workdir: "/shop", Active: active},
		{ID: "c2", State: chat.Working, Pane: "%2", Workdir: "/site", Active: active, Adopted: true},
		{ID: "c3\x1b", Agent: "codex\a", State: chat.Idle, Workdir: "/lab", Active: active, Machine: "gpu"},
	}}
	const want = `CONVERSATION  STATE    KIND     AGENT   PANE  LAST ACTIVE  DIRECTORY
c1            idle     managed  codex   %1    3 days ago   /shop
c2            working  adopted  claude  %2    3 days ago   /site
c3            idle     managed  codex         3 days ago   gpu:/lab
`
	var out strings.Builder
	err := printConversations(&out, status)
	if err != nil || out.String() != want {
		t.Errorf("got %v:\n%s", err, &out)
	}
}

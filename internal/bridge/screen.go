package bridge

import (
	"context"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

// screen is what a conversation's terminal shows, for as long as that is the conversation's own.
// It goes by what is stored, and so neither starts a loop nor disturbs one.
func (b *Bridge) screen(ctx context.Context, id chat.ConversationID) (chat.Screen, error) {
	row, err := b.store.Conversation(id)
	if row == nil {
		return chat.Screen{}, err
	}
	phase := conversation.Phase(row.Phase)
	isOver := phase == conversation.Closing || phase == conversation.Closed
	if isOver || b.loops.views()[id].isElsewhere {
		return chat.Screen{}, nil
	}
	return b.agents.screen(ctx, recordOf(*row)), nil
}

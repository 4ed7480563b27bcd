package larksim

import (
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// reactionAPI serves the calls that put an emoji on a message, and take it off.
type reactionAPI struct {
	world   *world
	archive *archive
}

var knownEmoji = []string{"OnIt", "Typing", "DONE", "OK", "THUMBSUP"}

type reactionRequest struct {
	Reaction struct {
		Emoji string `json:"emoji_type"`
	} `json:"reaction_type"`
}

func (api *reactionAPI) react(r request) response {
	var body reactionRequest
	decode(r.body, &body)
	emoji := body.Reaction.Emoji
	m := api.archive.messages[r.messageID()]
	switch {
	case m == nil || m.Recalled:
		return refuse(codeNothingToReact, "The message is not found, maybe not exist or deleted.")
	case !slices.Contains(knownEmoji, emoji):
		return refuse(codeBadEmoji, "reaction type is invalid.")
	}
	i := slices.IndexFunc(m.Reactions, func(have Reaction) bool { return have.Emoji == emoji })
	if i < 0 { // Adding the same emoji again returns the existing reaction.
		i = len(m.Reactions)
		m.Reactions = append(m.Reactions, Reaction{ID: chat.ReactionID(api.world.newID("reaction")), Emoji: emoji})
		m.Reacted++
	}
	return success(object{"reaction_id": m.Reactions[i].ID, "reaction_type": object{"emoji_type": emoji}})
}

func (api *reactionAPI) unreact(r request) response {
	m := api.archive.messages[r.messageID()]
	if m == nil || m.Recalled {
		return refuse(codeNothingToReact, "The message is not found, maybe not exist or deleted.")
	}
	id := chat.ReactionID(r.http.PathValue("reaction"))
	i := slices.IndexFunc(m.Reactions, func(have Reaction) bool { return have.ID == id })
	if i < 0 {
		return refuse(codeBadReaction, "The request has an invalid reaction_id.")
	}
	m.Reactions = slices.Delete(slices.Clone(m.Reactions), i, i+1)
	return success(object{})
}

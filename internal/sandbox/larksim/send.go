package larksim

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const (
	maxTextRequest = 150 << 10
	maxCardRequest = 30 << 10
	maxUUID        = 50
	uuidWindow     = time.Hour
	patchWindow    = 14 * 24 * time.Hour
	perChatRate    = 5 // sends to a chat, and patches of a card, in a second
)

// sensitive matches what the audit refuses: an e-mail address or a Chinese mobile number.
var sensitive = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}|\b1[3-9]\d{9}\b`)

// uuidUse records the message that was sent under a uuid, and when.
type uuidUse struct {
	message *stored
	at      time.Time
}

// messageRequest is the body of a send, a reply or a patch.
type messageRequest struct {
	ReceiveID string        `json:"receive_id"`
	Type      chat.BodyType `json:"msg_type"`
	Content   string        `json:"content"`
	InThread  bool          `json:"reply_in_thread"`
	UUID      string        `json:"uuid"`
}

func (r request) message() messageRequest {
	var message messageRequest
	decode(r.body, &message)
	return message
}

// body returns what is to be shown. A patch names no type, since it is always a card.
func (m messageRequest) body() chat.Body {
	return chat.Body{Type: cmp.Or(m.Type, chat.BodyCard), Content: m.Content}
}

func (s *Sim) send(r request) response {
	sent := r.message()
	uuid := sent.UUID
	if first, ok := s.uuids[uuid]; ok && s.now().Sub(first.at) < uuidWindow {
		return success(first.message.item(false))
	}
	m := &stored{Message: Message{Sender: BotID, UUID: uuid, Chat: chat.ChatID(sent.ReceiveID)}}
	parent := s.messages[r.messageID()]
	switch {
	case len(uuid) > maxUUID || sent.Type == "":
		return refuse(codeBadParameter, "Your request contains an invalid request parameter.")
	case parent != nil && parent.Recalled:
		return refuse(codeRecalled, "The message was withdrawn.")
	case parent != nil:
		m.Chat = parent.Chat
	case r.messageID() != "":
		return refuse(codeDeleted, "Action unavailable as the message has been deleted.")
	case r.query("receive_id_type") == "open_id":
		m.Chat = DirectChat(chat.UserID(m.Chat))
		s.chats[m.Chat] = cmp.Or(s.chats[m.Chat], &room{direct: true})
	case r.query("receive_id_type") != "chat_id":
		return refuse(codeBadParameter, "Your request contains an invalid request parameter.")
	case s.chats[m.Chat] == nil:
		return refuse(codeNotInChat, "Bot/User can NOT be out of the chat.")
	}
	refusal := s.setContent(m, r, string(m.Chat))
	if refusal.refused() {
		return refusal
	}
	if parent != nil {
		s.place(m, parent, sent.InThread)
	}
	s.add(m)
	if uuid != "" {
		s.uuids[uuid] = uuidUse{message: m, at: s.now()}
	}
	return success(m.item(false))
}

func (s *Sim) patch(r request) response {
	m := s.messages[r.messageID()]
	switch {
	case m == nil:
		return refuse(codeDeleted, "Action unavailable as the message has been deleted.")
	case m.Recalled:
		return refuse(codeRecalled, "The message was withdrawn.")
	case m.Sender != BotID || m.Body.Type != chat.BodyCard:
		return refuse(codeBadParameter, "This message is NOT a card of this app.")
	case !decodeCard(m.Body.Content).canBePatched(), !decodeCard(r.message().Content).canBePatched():
		return refuse(codeBadParameter, "Only a card with update_multi can be updated.")
	case s.now().Sub(m.storedAt) > patchWindow:
		return refuse(codeTooOldToPatch, "Message can only be modified within 14 days of being sent.")
	}
	before := m.Body
	refusal := s.setContent(m, r, string(m.ID))
	if refusal.refused() {
		return refusal
	}
	m.Earlier = append(m.Earlier, before)
	return success(object{})
}

// setContent gives m the request's content, unless Lark would refuse it.
// The request counts against the rate limit that rateKey names.
func (s *Sim) setContent(m *stored, r request, rateKey string) response {
	body := r.message().body()
	limit := maxCardRequest
	if body.Type == chat.BodyText {
		limit = maxTextRequest
	}
	if len(r.body) > limit {
		return refuse(codeTooLong, "The length of the message content reaches its limit.")
	}
	seen := s.inspect(body)
	switch {
	case seen.refusal.refused():
		return seen.refusal
	case s.opts.Audit && sensitive.MatchString(seen.text()):
		return refuse(codeAudit, "The messages do NOT pass the audit, ext=contain sensitive data")
	}
	wait := s.throttle(rateKey, perChatRate, time.Second)
	if wait > 0 {
		return refuse(codeChatRateLimit, "This operation triggers the frequency limit.")
	}

	m.Body = body
	m.Text = seen.text()
	m.Files = seen.files
	m.Buttons = nil
	m.Notified = append(m.Notified, seen.notified...)
	for _, button := range seen.buttons {
		m.Buttons = append(m.Buttons, button.shown)
	}
	return response{}
}

var knownEmoji = []string{"OnIt", "Typing", "DONE", "OK", "THUMBSUP"}

type reactionRequest struct {
	Reaction struct {
		Emoji string `json:"emoji_type"`
	} `json:"reaction_type"`
}

func (s *Sim) react(r request) response {
	var body reactionRequest
	decode(r.body, &body)
	emoji := body.Reaction.Emoji
	m := s.messages[r.messageID()]
	switch {
	case m == nil || m.Recalled:
		return refuse(codeNothingToReact, "The message is not found, maybe not exist or deleted.")
	case !slices.Contains(knownEmoji, emoji):
		return refuse(codeBadEmoji, "reaction type is invalid.")
	}
	i := slices.IndexFunc(m.Reactions, func(have Reaction) bool { return have.Emoji == emoji })
	if i < 0 { // Adding the same emoji again returns the existing reaction.
		i = len(m.Reactions)
		m.Reactions = append(m.Reactions, Reaction{ID: chat.ReactionID(s.newID("reaction")), Emoji: emoji})
		m.Reacted++
	}
	return success(object{"reaction_id": m.Reactions[i].ID, "reaction_type": object{"emoji_type": emoji}})
}

func (s *Sim) unreact(r request) response {
	m := s.messages[r.messageID()]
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

package larksim

import (
	"cmp"
	"regexp"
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

// sendAPI serves the calls that post a message or change a card.
type sendAPI struct {
	world   *world
	archive *archive
	limiter *limiter
	uploads uploads
	uuids   map[string]uuidUse
}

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

func (api *sendAPI) send(r request) response {
	sent := r.message()
	uuid := sent.UUID
	if first, ok := api.uuids[uuid]; ok && api.world.now().Sub(first.at) < uuidWindow {
		return success(first.message.item(false))
	}
	m := &stored{Message: Message{Sender: BotID, UUID: uuid, Chat: chat.ChatID(sent.ReceiveID)}}
	parent := api.archive.messages[r.messageID()]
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
		api.archive.chats[m.Chat] = cmp.Or(api.archive.chats[m.Chat], &room{direct: true})
	case r.query("receive_id_type") != "chat_id":
		return refuse(codeBadParameter, "Your request contains an invalid request parameter.")
	case api.archive.chats[m.Chat] == nil:
		return refuse(codeNotInChat, "Bot/User can NOT be out of the chat.")
	}
	seen, refusal := api.checkContent(r, string(m.Chat))
	if refusal.refused() {
		return refusal
	}
	m.show(sent.body(), seen)
	if parent != nil {
		api.archive.place(m, parent, sent.InThread && !api.world.has(OpensNoThreads))
	}
	api.archive.add(m)
	if uuid != "" && !api.world.has(ForgetsUUIDs) {
		api.uuids[uuid] = uuidUse{message: m, at: api.world.now()}
	}
	return success(m.item(false))
}

func (api *sendAPI) patch(r request) response {
	m := api.archive.messages[r.messageID()]
	switch {
	case m == nil:
		return refuse(codeDeleted, "Action unavailable as the message has been deleted.")
	case m.Recalled:
		return refuse(codeRecalled, "The message was withdrawn.")
	case m.Sender != BotID || m.Body.Type != chat.BodyCard:
		return refuse(codeBadParameter, "This message is NOT a card of this app.")
	case !decodeCard(m.Body.Content).canBePatched(), !decodeCard(r.message().Content).canBePatched():
		return refuse(codeBadParameter, "Only a card with update_multi can be updated.")
	case api.world.now().Sub(m.storedAt) > patchWindow:
		return refuse(codeTooOldToPatch, "Message can only be modified within 14 days of being sent.")
	}
	seen, refusal := api.checkContent(r, string(m.ID))
	if refusal.refused() {
		return refusal
	}
	if m.clicks.undoesPatchAt(api.world.now()) || api.world.dropsPatchOf(m) {
		m.Undone++
	} else {
		m.show(r.message().body(), seen)
	}
	return success(object{})
}

// checkContent returns what Lark makes of the request's content, or else its refusal.
// The request counts against the rate limit that rateKey names.
func (api *sendAPI) checkContent(r request, rateKey string) (*inspection, response) {
	body := r.message().body()
	limit := maxCardRequest
	if body.Type == chat.BodyText {
		limit = maxTextRequest
	}
	if len(r.body) > limit {
		return nil, refuse(codeTooLong, "The length of the message content reaches its limit.")
	}
	seen := inspect(body, api.uploads)
	switch {
	case seen.refusal.refused():
		return nil, seen.refusal
	case api.world.failsAudit(seen):
		return nil, refuse(codeAudit, "The messages do NOT pass the audit, ext=contain sensitive data")
	}
	wait := api.limiter.throttle(rateKey, perChatRate, time.Second)
	if wait > 0 {
		return nil, refuse(codeChatRateLimit, "This operation triggers the frequency limit.")
	}
	return seen, response{}
}

func (w *world) failsAudit(seen *inspection) bool {
	return w.opts.Audit && sensitive.MatchString(seen.text())
}

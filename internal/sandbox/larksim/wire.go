package larksim

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const tenantKey = "tenant_sim"

// object is JSON on its way out. Spelling the keys here, rather than sharing
// types with the client, keeps the two sides a check on each other.
type object = map[string]any

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // Only plain data is ever passed.
	}
	return string(data)
}

// decode fills target from data. A field of another type is left empty, as all are if data is not JSON.
// The checks that follow then refuse the request for what it lacks.
func decode(data []byte, target any) { _ = json.Unmarshal(data, target) }

func isJSONObject(data []byte) bool {
	return json.Valid(data) && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))
}

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }

// The types in sync_to_chat_info, which pairs a reply in a thread with its copy in the chat.
const (
	syncTypeCopy  = 1
	syncTypeReply = 2
)

// commonFields returns the fields that events and list items spell alike.
func (m *stored) commonFields() object {
	o := object{"message_id": m.ID, "chat_id": m.Chat, "create_time": millis(m.Created)}
	if m.Root != "" {
		o["root_id"] = m.Root
		o["parent_id"] = m.ReplyTo
	}
	if m.Thread != "" {
		o["thread_id"] = m.Thread
	}
	syncType := syncTypeCopy
	if m.InThread() {
		o["parent_id"] = m.Root
		syncType = syncTypeReply
	}
	if m.twin != nil {
		o["sync_to_chat_info"] = object{"type": syncType, "related_message_id": m.twin.ID}
	}
	return o
}

// receiveEvent returns m as the event im.message.receive_v1 gives it.
func (m *stored) receiveEvent(isDirect bool) object {
	message := m.commonFields()
	message["message_type"] = m.Body.Type
	message["content"] = m.content(false)
	message["chat_type"] = "group"
	if isDirect {
		message["chat_type"] = "p2p"
	}
	if m.omitsThreadID {
		delete(message, "thread_id")
	}
	var mentions []object
	for i, person := range m.mentions {
		mentions = append(mentions, object{
			"key":        mentionKey(i),
			"id":         object{"open_id": person.ID},
			"name":       person.Name,
			"tenant_key": tenantKey,
		})
	}
	if mentions != nil {
		message["mentions"] = mentions
	}
	sender := object{"sender_id": object{"open_id": m.Sender}, "sender_type": "user", "tenant_key": tenantKey}
	if m.Sender == BotID {
		sender["sender_type"] = "bot"
	}
	return object{"sender": sender, "message": message}
}

// item returns m as the REST API gives it.
func (m *stored) item(originalCards bool) object {
	o := m.commonFields()
	o["msg_type"] = m.Body.Type
	o["body"] = object{"content": m.content(originalCards)}
	o["deleted"] = m.Recalled
	o["sender"] = object{"id": m.Sender, "id_type": "open_id", "sender_type": "user", "tenant_key": tenantKey}
	if m.Sender == BotID {
		o["sender"] = object{"id": AppID, "id_type": "app_id", "sender_type": "app", "tenant_key": tenantKey}
	}
	if m.Recalled {
		o["body"] = object{"content": "This message was recalled"}
		return o
	}
	var mentions []object
	for i, person := range m.mentions {
		mentions = append(mentions, object{
			"key":        mentionKey(i),
			"id":         person.ID,
			"id_type":    "open_id",
			"name":       person.Name,
			"tenant_key": tenantKey,
		})
	}
	if mentions != nil {
		o["mentions"] = mentions
	}
	return o
}

// cardStub is what Lark gives in place of a card of schema 2.0.
const cardStub = `{"title":null,"elements":` +
	`[[{"tag":"text","text":"Upgrade to the latest app version to view the content"}]]}`

// fenceLanguage matches the language after a code block's opening fence.
var fenceLanguage = regexp.MustCompile("(```+)[\\w+#.-]+")

// content hides a 2.0 card behind a stub, unless its original was asked for.
// Even that is not as it was sent: Lark rewrites its Markdown.
func (m *stored) content(originalCards bool) string {
	switch {
	case m.Body.Type != chat.BodyCard || decodeCard(m.Body.Content).Schema != "2.0":
		return m.Body.Content
	case originalCards:
		return fenceLanguage.ReplaceAllString(m.Body.Content, "${1}plain_text")
	default:
		return cardStub
	}
}

// fetched returns m as the response to r has it.
func (m *stored) fetched(r request) object {
	item := m.item(r.wantsOriginalCards())
	if r.query("with_sender_name") == "true" && m.senderName != "" {
		item["sender"].(object)["sender_name"] = m.senderName
	}
	return item
}

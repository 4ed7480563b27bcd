package larksim

import (
	"cmp"
	"net/http"
	"slices"
	"sort"
	"strconv"

	"github.com/botmux/botmux/internal/chat"
)

const (
	defaultPageSize = "20"
	maxPageSize     = 50
)

// readAPI serves the calls that fetch and list messages.
type readAPI struct {
	archive *archive
	app     *app
}

func (r request) wantsOriginalCards() bool {
	return r.query("card_msg_content_type") == "user_card_content"
}

// get returns a message and, level by level, all that it forwards.
func (api *readAPI) get(r request) response {
	m := api.archive.messages[r.messageID()]
	if m == nil {
		return refuse(codeDeleted, "Action unavailable as the message has been deleted.")
	}
	if m.failsAsOriginals && r.wantsOriginalCards() {
		return response{status: http.StatusInternalServerError, code: codeInternal, msg: "Internal Error"}
	}
	items := []object{m.fetched(r)}
	if m.Recalled {
		return success(object{"items": items})
	}
	queue := []*stored{m}
	for len(queue) > 0 {
		parent := queue[0]
		queue = queue[1:]
		for _, child := range parent.forwarded {
			item := child.fetched(r)
			item["upper_message_id"] = parent.ID
			items = append(items, item)
			queue = append(queue, child)
		}
	}
	return success(object{"items": items})
}

// list returns a page of the messages in a chat or in a thread.
func (api *readAPI) list(r request) response {
	var messages []*stored
	var listedChat *room
	id := r.query("container_id")
	switch r.query("container_id_type") {
	case "chat":
		listedChat = api.archive.chats[chat.ChatID(id)]
		if listedChat == nil {
			return refuse(codeNotInChat, "Bot/User can NOT be out of the chat.")
		}
		// Times are in seconds, and work for chats only.
		messages = listedChat.topLevel
		if end, err := strconv.ParseInt(r.query("end_time"), 10, 64); err == nil {
			messages = messages[:firstFrom(messages, end+1)]
		}
		if start, err := strconv.ParseInt(r.query("start_time"), 10, 64); err == nil {
			messages = messages[firstFrom(messages, start):]
		}
	case "thread":
		messages = api.archive.threads[chat.ThreadID(id)]
		if messages == nil {
			return refuse(codeNoThread, "The thread does NOT exist.")
		}
		listedChat = api.archive.chats[messages[0].Chat]
	default:
		return refuse(codeBadParameter, "invalid container_id_type")
	}
	if !listedChat.direct && !api.app.granted(scopeGroup) {
		return refuse(codeNotPermitted, "Lack of necessary permissions, ext=need scope: "+scopeGroup)
	}
	return api.page(messages, r)
}

// firstFrom returns the index of the first message that was created in the given second or later.
func firstFrom(messages []*stored, second int64) int {
	return sort.Search(len(messages), func(i int) bool { return messages[i].Created.Unix() >= second })
}

// page returns one page of messages. A page token is the id of the page's first message,
// so messages that arrive in between do not shift the pages.
func (api *readAPI) page(messages []*stored, r request) response {
	size, err := strconv.Atoi(cmp.Or(r.query("page_size"), defaultPageSize))
	if err != nil || size < 1 || size > maxPageSize {
		return refuse(codeBadField, "field validation failed: page_size")
	}
	i := 0
	step := 1
	if r.query("sort_type") == "ByCreateTimeDesc" {
		i = len(messages) - 1
		step = -1
	}
	if token := r.query("page_token"); token != "" {
		i = slices.Index(messages, api.archive.messages[chat.MessageID(token)])
		if i < 0 {
			return refuse(codeBadParameter, "invalid page_token")
		}
	}
	items := []object{}
	for ; i >= 0 && i < len(messages); i += step {
		if len(items) == size {
			return success(object{"items": items, "has_more": true, "page_token": messages[i].ID})
		}
		if item, isListed := api.archive.world.listed(messages[i], r.wantsOriginalCards()); isListed {
			items = append(items, item)
		}
	}
	return success(object{"items": items, "has_more": false})
}

package lark

import (
	"net/url"

	"github.com/botmux/botmux/internal/chat"
)

// LinkTo returns the address at which Lark's client opens a chat or a thread. domain is as in a Config.
// That of a thread is not in Lark's manual, and its clients differ in how they spell its parameters.
func LinkTo(domain string, place chat.Place) string {
	client := "https://applink.feishu.cn/client"
	if domain == brandLark {
		client = "https://applink.larksuite.com/client"
	}
	in, thread := []string{string(place.Chat)}, []string{string(place.Thread)}
	if place.Thread == "" {
		return client + "/chat/open?" + url.Values{"openChatId": in}.Encode()
	}
	query := url.Values{"open_chat_id": in, "open_thread_id": thread, "openchatid": in, "openthreadid": thread, "thread_position": {"-1"}}
	return client + "/thread/open?" + query.Encode()
}

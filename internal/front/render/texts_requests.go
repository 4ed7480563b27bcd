package render

import "github.com/botmux/botmux/internal/chat"

var requestTexts = sentences{
	chat.SayAskedByCaller: {"Asked by {1}, through the API", "{1} 通过 API 发来的请求"},
	chat.SayAskedLocally:  {"Asked with botmux ask", "通过 botmux ask 发来的请求"},
	chat.SayPrompt:        {"❯ {1}", "❯ {1}"},
	chat.SayMoreNotShown: {
		"The other {1} characters are not shown here, and are sent too.",
		"其余 {1} 个字符未显示，全文都会发送。",
	},
	chat.SaySeeThread: {"The message got no answer. Its thread shows what happened.", "这条消息没有得到回答，经过请看它的话题。"},
	chat.SayUnposted: {
		"The bot cannot post in the chat {1}, so nothing was run: {2}.",
		"机器人无法在聊天 {1} 中发消息，因此没有执行：{2}。",
	},
	chat.SayNotCallersProject: {
		"This was not run: it is only for {1}, and this conversation works elsewhere.",
		"这条消息未执行：它只能在 {1} 中运行，而本对话在别的目录。",
	},
}

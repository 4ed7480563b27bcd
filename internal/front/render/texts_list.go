package render

import "github.com/botmux/botmux/internal/chat"

var listTexts = sentences{
	chat.SayNoneOpen: {
		"No conversation is open. Send a message to start one.",
		"当前没有对话。发一条消息即可开始。",
	},
	chat.SayListEntry:    {"{1}\n{2} · {3} · {4} ago", "{1}\n{2} · {3} · {4}前"},
	chat.SayListNeedsYou: {"Waiting for someone", "需要有人处理"},
	chat.SayListOthers:   {"The others:", "其他对话："},
	chat.SayListRow: { // only in posts that an earlier release has stored
		"{1} · {2} · {3} · last active {4}",
		"{1} · {2} · {3} · 最近活动 {4}",
	},
	chat.SayListMore: {
		"And {1} more, all asleep. /list {2} shows the next.",
		"另有 {1} 个对话在休眠。发送 /list {2} 查看下一页。",
	},
	chat.SayListOver: {
		"The list has no page {1}. /list shows the first.",
		"列表没有第 {1} 页。发送 /list 查看第一页。",
	},
	chat.SayUsageList: {
		"Send /list, or /list 2 for its second page.",
		"请发送 /list，或用 /list 2 查看第二页。",
	},
}

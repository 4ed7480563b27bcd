package render

import "github.com/botmux/botmux/internal/chat"

var adoptTexts = sentences{
	chat.SayAdoptPick: {
		"Which Claude should this thread carry on with?",
		"要在这里接管哪个 Claude？",
	},
	chat.SayAdoptRow: {
		"{1} · {2}\n{3} · {4} · begun {5} ago",
		"{1} · {2}\n{3} · {4} · {5}前开始",
	},
	chat.SayAdoptButton: {"Adopt {1}", "接管 {1}"},
	chat.SayAdoptNone: {
		"No Claude was found in tmux, or each has a conversation already. Start claude inside tmux, then try again.",
		"tmux 里没有找到 Claude，或它们都已有对话。请在 tmux 里启动 claude 后再试。",
	},
	chat.SayAdoptNoTarget: {
		"No Claude runs in {1}. Send /adopt alone in a direct chat to see where one does.",
		"{1} 中没有运行 Claude。在单聊中发送 /adopt 可查看正在运行的 Claude。",
	},
	chat.SayAdoptNameIt: {
		"In a group, say where it runs in tmux, as in /adopt work:0.1. The list is shown only in a direct chat.",
		"在群里请写明它在 tmux 中的位置，例如 /adopt work:0.1。列表只在单聊中显示。",
	},
	chat.SayAdoptGone: {
		"That Claude no longer runs there, so nothing was adopted. Send /adopt again.",
		"那个 Claude 已不在原处运行，未能接管。请重新发送 /adopt。",
	},
	chat.SayAdoptTaken: {
		"That Claude or its session belongs to conversation {1}. /detach or /close that one first.",
		"那个 Claude 或其会话属于对话 {1}。请先在那里 /detach 或 /close。",
	},
	chat.SayAdoptWarn: {
		"Everything typed and answered at this terminal will be mirrored here, for the whole group to read. Only administrators can write to it.",
		"这个终端里的输入和回答都会同步到这里，群内所有人可见。只有管理员可以给它发消息。",
	},
	chat.SayAdopted: {
		"Adopted {1}, in {2}. Reply in this thread to talk to it; what is typed at the terminal shows here too. /detach disconnects.",
		"已接管 {1}（{2}）。在本话题中回复即可和它对话；终端里的对话也会显示在这里。/detach 可断开连接。",
	},
	chat.SayLastExchange: {"The last exchange:", "最近一轮对话："},
	chat.SayCancel:       {"Cancel", "取消"},
}

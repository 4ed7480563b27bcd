package render

import "github.com/botmux/botmux/internal/chat"

var adoptTexts = sentences{
	chat.SayAdoptPick: {
		"Which {kind} should this thread carry on with?",
		"要在这里接管哪个 {agent}？",
	},
	chat.SayAdoptRow: {
		"{1} · {2}\n{3} · {4} · begun {5} ago",
		"{1} · {2}\n{3} · {4} · {5}前开始",
	},
	chat.SayAdoptButton: {"Adopt {1}", "接管 {1}"},
	chat.SayAdoptNone: {
		"No running {kind} was found, or each has a conversation already. Start claude inside tmux, or codex in any terminal, then try again.",
		"没有找到正在运行的 {agent}，或它们都已有对话。请在 tmux 里启动 claude，或在任意终端里启动 codex 后再试。",
	},
	chat.SayAdoptNoTarget: {
		"No running {kind} is known as {1}. Send /adopt alone in a direct chat: each button there shows what to write after /adopt.",
		"没有找到 {1} 对应的 {agent}。在单聊中单独发送 /adopt，每个按钮上都有可写在 /adopt 后面的名称。",
	},
	chat.SayAdoptNameIt: {
		"In a group, name it: Claude by its tmux pane, as in /adopt work:0.1, and Codex by the start of its session's id. The list is shown only in a direct chat.",
		"在群里请写明要接管哪一个：Claude 写它在 tmux 中的位置，例如 /adopt work:0.1；Codex 写其会话 ID 的开头。列表只在单聊中显示。",
	},
	chat.SayAdoptGone: {
		"That {kind} no longer runs there, so nothing was adopted. Send /adopt again.",
		"那个 {agent} 已不在原处运行，未能接管。请重新发送 /adopt。",
	},
	chat.SayAdoptTaken: {
		"That {kind} or its session belongs to conversation {1}. /detach or /close that one first.",
		"那个 {agent} 或其会话属于对话 {1}。请先在那里 /detach 或 /close。",
	},
	chat.SayAdoptWarn: {
		"Everything typed and answered at this terminal will be mirrored here, for the whole group to read. Only administrators can write to it.",
		"这个终端里的输入和回答都会同步到这里，群内所有人可见。只有管理员可以给它发消息。",
	},
	chat.SayAdopted: {
		"Adopted {1}, in {2}. Reply in this thread to talk to it; what is typed at the terminal shows here too. /detach disconnects.",
		"已接管 {1}（{2}）。在本话题中回复即可和它对话；终端里的对话也会显示在这里。/detach 可断开连接。",
	},
	chat.SayApprovalsOutOfReach: {
		"{1} cannot be adopted: this {kind} runs in a way that keeps its requests for approval from reaching the chat.",
		"无法接管 {1}：这个 {agent} 的运行方式使它的批准请求无法送达聊天。",
	},
	chat.SayQuitAndResume: {
		"Quit it at the terminal, and botmux can go on with its session in this thread.",
		"请先在终端退出它，botmux 就可以在本话题中继续它的会话。",
	},
	chat.SayResumeInPrivate: {
		"Quit it at the terminal, and send /resume in your direct chat with the bot to go on with its session.",
		"请先在终端退出它，再在你和机器人的单聊中发送 /resume，即可继续它的会话。",
	},
	chat.SayResumeHere:   {"Go on with it here", "在这里继续"},
	chat.SayLastExchange: {"The last exchange:", "最近一轮对话："},
	chat.SayCancel:       {"Cancel", "取消"},
}

package render

import "github.com/botmux/botmux/internal/chat"

var sessionTexts = sentences{
	chat.SayResumeWhich:    {"Which session should {agent} go on with?", "要让 {agent} 继续哪个会话？"},
	chat.SaySessionRow:     {"{1}\n{2} · {3} ago", "{1}\n{2} · {3}前"},
	chat.SayDeskSessionRow: {"{1}\n{2} · {3} ago · at the terminal", "{1}\n{2} · {3}前 · 来自终端"},
	chat.SayResumeButton:   {"Resume {1}", "继续：{1}"},
	chat.SayNoSessions: {
		"There is no earlier session to go on with. One that is still running is not listed.",
		"没有可以继续的历史会话。仍在运行的会话不会列出。",
	},
	chat.SaySessionsOutside: {
		"Left out: {1} whose directory is gone, not allowed, or another conversation's copy. To go on in such a copy, send /reopen in that conversation's thread.",
		"另有 {1} 个会话的目录已不存在、不在允许范围内，或是其他对话的独立副本，因此未列出。后一种可在其话题中用 /reopen 继续。",
	},
	chat.SayDeskInPrivate: {
		"Sessions from the terminal are listed only in your direct chat with the bot.",
		"来自终端的会话只在你和机器人的单聊中列出。",
	},
	chat.SayNoSuchSession: {
		"No free session here is called {1}. Send /resume alone to pick one.",
		"这里没有名为 {1} 的空闲会话。单独发送 /resume 可从列表中选择。",
	},
	chat.SaySessionInUse: {
		"{Agent} still has “{1}” open. Quit it at the terminal first, then try again: nothing is lost.",
		"{agent} 仍开着会话“{1}”。请先在终端退出它，然后再试，内容不会丢失。",
	},
	chat.SayTryAgain: {"Try again", "再试一次"},
	chat.SayResumeAdopted: {
		"This {kind} was started on someone's computer, so its session is changed only there. Send /resume outside this thread.",
		"这个 {agent} 是在电脑上手动启动的，只能在那里切换会话。请在本话题之外发送 /resume。",
	},
	chat.SayResumed: {"Going on with “{1}”, in {2}.", "已切换到会话“{1}”（{2}）。"},

	chat.SayReopenButton: {"Reopen", "重新打开"},
	chat.SayReopened: {
		"This conversation is open again, and {agent} remembers it.",
		"对话已重新打开，{agent} 还记得之前的内容。",
	},
	chat.SayNothingToReopen: {
		"There is no closed conversation here to reopen. /resume lists earlier sessions.",
		"这里没有可以重新打开的对话。/resume 可列出历史会话。",
	},
	chat.SayStillOpen: {
		"A conversation is open here already. /resume lists earlier sessions.",
		"这里已有进行中的对话。/resume 可列出历史会话。",
	},
	chat.SayReopenAdopted: {
		"That {kind} ran on someone's computer. /adopt connects to it again.",
		"那个 {agent} 运行在电脑上，可用 /adopt 重新连接。",
	},
	chat.SayReopenTaken: {
		"Another conversation has gone on with this one's session. /list shows it.",
		"这个对话的会话已被另一个对话继续使用。/list 可查看。",
	},

	chat.SayUsageRename: {"Give the new title, as in /rename Refund bug", "请写上新标题，例如 /rename 退款问题"},
	chat.SayRenamed:     {"This conversation is now called “{1}”.", "本对话已改名为“{1}”。"},
	chat.SayUntitled:    {"Untitled conversation", "未命名对话"},
}

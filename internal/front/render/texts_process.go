package render

import "github.com/botmux/botmux/internal/chat"

var processTexts = sentences{
	chat.SayDied: {
		"{Agent} has exited. Write again to go on; it keeps its history.",
		"{agent} 已退出。再发一条消息即可继续，之前的内容都还在。",
	},
	chat.SayNoStart: {
		"{Agent} could not be started. The administrator can run botmux doctor to see why.",
		"{agent} 无法启动。管理员可运行 botmux doctor 查看原因。",
	},
	chat.SayExited: {
		"{Agent} has exited at the terminal, so this conversation is over.",
		"{agent} 已在终端退出，本对话结束。",
	},
	chat.SayEnded: {
		"This conversation is over, so {agent} did not get this message. /reopen goes on with it, and /new starts another.",
		"本对话已结束，这条消息没有发给 {agent}。/reopen 可继续本对话，/new 可另开一个。",
	},
	chat.SayExpired: {
		"This conversation closed itself after a long time without use, so {agent} did not get this message. /reopen goes on with it. To start afresh, put /new before your message.",
		"本对话因长期未使用已自动关闭，这条消息没有发给 {agent}。/reopen 可继续本对话；要从头开始，请在消息前加上 /new。",
	},
	chat.SayExpiredAnew: {
		"The earlier conversation here closed itself after a long time without use. Your message starts a new one, in which {agent} does not remember it.",
		"这里之前的对话因长期未使用已自动关闭。你的消息会开始新的对话，{agent} 不记得之前的内容。",
	},
	chat.SayUnreadable: {
		"{Agent}'s transcript cannot be read, so its answers wait until the administrator has fixed this: {1}",
		"无法读取 {agent} 的会话记录，回答将在管理员修复后送达：{1}",
	},
	chat.SayAmbiguous: {
		"Your message shows in several of {agent}'s sessions, so none of them is followed. Its answer is at the terminal.",
		"你的消息出现在 {agent} 的多个会话中，因此不跟随其中任何一个。回答请在终端查看。",
	},
	chat.SayClash: {
		"{Agent} has moved to a session of conversation {1}, and is not followed there. /close that one, or /clear at the terminal.",
		"{agent} 切换到了对话 {1} 的会话，这里不会跟随。请 /close 那个对话，或在终端执行 /clear。",
	},
	chat.SayHistoryGone: {
		"{Agent}'s record of this conversation is gone, so it starts with no memory of it. Tell it what it needs to know.",
		"{agent} 的会话记录已不存在，它不记得之前的对话。请把需要的背景重新告诉它。",
	},
	chat.SayQuestionLeft: {
		"{Agent}'s question went unanswered for {1}, and another conversation needed its place, so {agent} was stopped. Nothing was approved. The next message resumes the same session.",
		"{agent} 的问题已有 {1}无人回答，而另一个对话需要名额，因此 {agent} 已停止，没有批准任何操作。下一条消息会恢复同一个会话。",
	},
	chat.SayBroken: {
		"This conversation has stopped because of a fault in botmux. Its messages are kept. The administrator can run botmux status to see why. Meanwhile, /new starts another.",
		"botmux 出现故障，本对话已暂停，消息都已保留。管理员可运行 botmux status 查看原因。在此期间可用 /new 另开一个对话。",
	},
}

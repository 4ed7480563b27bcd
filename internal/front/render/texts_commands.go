package render

import "github.com/botmux/botmux/internal/chat"

var commandTexts = sentences{
	chat.SayNoArgs: {
		"/{1} takes nothing after it, so nothing was done. Send it alone, or start with another word to ask {agent}.",
		"/{1} 后面不带参数，因此未执行。请单独发送，或换个开头向 {agent} 提问。",
	},
	chat.SayNoConversation: {
		"There is no conversation here. Use this command where one runs; /list shows them.",
		"这里没有对话。请在有对话的地方使用此命令；/list 可列出对话。",
	},
	chat.SayNoneYet: {
		"This chat has no conversation yet, so {agent} is not running. Send any message to start one.",
		"这个聊天还没有对话，{agent} 没有在运行。发一条消息即可开始。",
	},
	chat.SayThreadTaken: {
		"This thread has a conversation already. Send /{1} outside it.",
		"这个话题已有对话。请在话题之外发送 /{1}。",
	},
	chat.SayUsageModel: {
		"Write the name of one model after /model.",
		"请在 /model 后面写上一个模型的名称。",
	},
	chat.SayAsleep: {
		"{Agent} is not running. The next message resumes it.",
		"{agent} 没有在运行。下一条消息会将其恢复。",
	},
	chat.SayNoScreen: {
		"The terminal does not respond. Try again in a moment.",
		"终端没有响应，请稍后再试。",
	},
	chat.SayStopping:    {"Stopping {agent}.", "正在中断 {agent}。"},
	chat.SayNothingRuns: {"{Agent} is not working on anything.", "{agent} 当前没有在工作。"},
	chat.SayStillWaiting: {
		"Still queued: {1} (recall a message to cancel it).",
		"仍在排队的消息：{1} 条。撤回即可取消。",
	},
	chat.SayRunsNext: {
		"{Agent} already has {1} more, which it runs next. Another /stop interrupts that too.",
		"{agent} 已收到、接下来会执行的消息：{1} 条。再发一次 /stop 可将其中断。",
	},
	chat.SayStopTasksFirst: {
		"That would end this background work. Let it finish, or send /stop, and then try again:",
		"这会终止以下后台任务。请等它完成，或先发送 /stop，然后再试：",
	},
	chat.SayTasksGoOn: {
		"This goes on in the background, and another /stop ends it:",
		"以下后台任务仍在继续，再发一次 /stop 可终止：",
	},
	chat.SayStoppingTasks: {"Ending the background work:", "正在终止后台任务："},
	chat.SayRestarting:    {"Restarting {agent}. Its history is kept.", "正在重启 {agent}，历史会保留。"},
	chat.SayNotManaged: {
		"This {kind} was started on someone's computer, so botmux never stops or restarts it. /detach disconnects it.",
		"这个 {agent} 是在电脑上手动启动的，botmux 不会停止或重启它。/detach 可断开连接。",
	},
	chat.SayNotAdopted: {
		"This {kind} was started by botmux, so there is nothing to disconnect. /close ends it.",
		"这个 {agent} 由 botmux 启动，无需断开。/close 可结束对话。",
	},
	chat.SayClosed: {"This conversation is closed.", "对话已关闭。"},
	chat.SayDetached: {
		"Disconnected. {Agent} keeps running at the terminal.",
		"已断开连接。{agent} 仍在终端运行。",
	},
	chat.SayCleared:  {"Context cleared.", "上下文已清空。"},
	chat.SayModelSet: {"This conversation now uses the model {1}.", "本对话已改用模型 {1}。"},
	chat.SayRan: {
		"/{1} was sent to {agent}. /screen shows the result.",
		"已向 {agent} 发送 /{1}。/screen 可查看结果。",
	},
}

package render

import "github.com/botmux/botmux/internal/chat"

var timerTexts = sentences{
	chat.SayTimersKeepAwake: {
		"{Agent} stays awake for what it has scheduled:",
		"{agent} 给自己安排了以下任务，因此不会休眠：",
	},
	chat.SayTimersLost: {
		"{Agent}'s process has ended, and these tasks that it had scheduled are lost. Ask it to schedule them again if you need them.",
		"{agent} 进程已结束，它给自己安排的以下任务已丢失。如仍需要，请让它重新安排。",
	},
	chat.SayTimersPaused: {
		"{Agent} is not running, so neither are these tasks that it had scheduled. Your next message brings back those whose time is not over by then.",
		"{agent} 已停止，它给自己安排的以下任务暂不执行。再发一条消息即可恢复，届时已过期的除外。",
	},
	chat.SayTimersLeft: {
		"{Agent} has left the session in which it scheduled these tasks, so they do not run.",
		"{agent} 已离开安排以下任务的会话，这些任务不再执行。",
	},
	chat.SayTimerOnce:    {"• once, around {2}: {1}", "• 单次，约 {2}：{1}"},
	chat.SayTimerRepeats: {"• repeating, next around {2}: {1}", "• 重复，下次约 {2}：{1}"},
	chat.SayTimerUndated: {"• at a time that {agent} can tell you: {1}", "• 具体时间请问 {agent}：{1}"},
	chat.SayHeldByTimers: {
		"Your message is queued: the limit of running conversations ({1}) is reached, and in {2} of them {agent} stays awake for tasks that it has scheduled. It runs as soon as one is closed, or is idle with nothing scheduled. /list shows them, and /status in each shows its tasks, which you can ask {agent} to cancel.",
		"消息在排队：已有 {1} 个对话在运行，达到上限，其中 {2} 个因 {agent} 给自己安排了任务而不会休眠。任何一个对话关闭，或空闲且没有待执行的任务后，就会执行。/list 可查看对话；在对话里用 /status 可查看任务，也可以让 {agent} 取消。",
	},
}

package render

import "github.com/botmux/botmux/internal/chat"

var waitTexts = sentences{
	chat.SayHeldDraft: {
		"Your message waits: there is a draft in {agent}'s input box at the terminal.",
		"消息在等待：终端的 {agent} 输入框里有一份草稿。",
	},
	chat.SayHeldSecondDraft: {
		"Your message waits: there is a draft in {agent}'s input box at the terminal. Setting it aside would erase an earlier one, so it has to be sent or cleared there.",
		"消息在等待：终端的 {agent} 输入框里有一份草稿。暂存它会覆盖之前暂存的草稿，因此需要先在终端发送或清空它。",
	},
	chat.SayHeldDialog: {
		"Your message waits until {agent}'s open question is answered, here or at the terminal. /screen shows it.",
		"消息在等待：请先在这里或终端回答 {agent} 的问题。/screen 可查看。",
	},
	chat.SayHeldLimit: {
		"Your message waits for the usage limit, and is sent after {1}.",
		"消息在等待用量恢复，将在 {1} 之后发送。",
	},
	chat.SayHeldBusy: {
		"This waits until {agent} has finished its turn. /stop interrupts it.",
		"将在 {agent} 完成本轮后执行。/stop 可中断本轮。",
	},
	chat.SayHeldAway: {
		"Your message waits: {agent}'s terminal does not respond, or {agent} is not in its foreground.",
		"消息在等待：{agent} 的终端没有响应，或正被其他程序占用。",
	},
	chat.SayHeldClash: {
		"Your message waits: {agent} has moved to a session of another conversation. /close that one, or /clear at the terminal.",
		"消息在等待：{agent} 切换到了另一个对话的会话。请 /close 那个对话，或在终端执行 /clear。",
	},
	chat.SayHeldSlot: {
		"Your message is queued: {1} conversations are busy, which is the limit. It runs as soon as one of them is idle or closed; /list shows them.",
		"消息在排队：已有 {1} 个对话在忙，达到上限。其中任何一个空闲或关闭后就会执行；/list 可查看对话。",
	},
	chat.SayHeldStart: {
		"Your message waits: {agent} is still starting. /screen shows its terminal, and /restart starts it anew.",
		"消息在等待：{agent} 仍在启动。/screen 可查看终端，/restart 可重新启动。",
	},
	chat.SayHeldClosing: {
		"Your message waits: this conversation is closing, and {agent}'s process has yet to end. /new starts another meanwhile.",
		"消息在等待：本对话正在关闭，{agent} 的进程尚未结束。可先用 /new 另开一个对话。",
	},
	chat.SayHeldMoving: {
		"Your message is on its way: {agent} is slow to take input just now.",
		"消息正在送达：{agent} 目前接收输入较慢。",
	},
	chat.SayHeldFetch: {
		"Your message waits: files or quoted messages are still being downloaded from Lark.",
		"消息在等待：文件或引用的消息仍在下载。",
	},
	chat.SayHeldResume: {
		"The limit has reset. Your message waits for {agent} to resume its work first, until {1} at the latest.",
		"用量已恢复。消息在等 {agent} 先继续之前的工作，最迟等到 {1}。",
	},
	chat.SayHeldTasks: {
		"This waits until {agent}'s subagents have finished, since it would disturb them. /stop ends them now.",
		"这会影响正在工作的子代理，因此要等它们完成。/stop 可立即终止它们。",
	},
	chat.SayHeldCommand: {
		"{Agent} is still carrying out a command, and messages wait until it has finished. /stop interrupts it.",
		"{agent} 仍在执行命令，消息要等它完成。/stop 可中断。",
	},
	chat.SayHeldTerminal: {
		"Your message waits: {agent}'s terminal shows something that has to be answered or closed first. /stop closes it.",
		"消息在等待：{agent} 的终端上有内容需要先回答或关闭。发送 /stop 可将其关闭。",
	},
	chat.SayHeldUnreadable: {
		"Your message waits: botmux cannot read {agent}'s screen, so it is not safe to send.",
		"消息在等待：botmux 无法识别 {agent} 的屏幕，为安全起见暂不发送。",
	},
	chat.SayHeldTooSmall: {
		"Your message waits: {agent}'s terminal is too small for botmux to read. It goes on once the terminal is larger.",
		"消息在等待：{agent} 的终端窗口太小，botmux 无法识别。窗口调大后会继续。",
	},
	chat.SayHeldSetting: {
		"Your message waits: one of {agent}'s settings keeps botmux from typing it. It goes on once this is changed: {1}",
		"消息在等待：{agent} 的一项设置使 botmux 无法输入。修改这项设置后会继续：{1}",
	},
	chat.SayHeldNotShown: {
		"{Agent} has not yet shown that it got the message which was typed for it. Nothing is typed twice. /screen shows its terminal.",
		"消息已输入，但 {agent} 还没有显示收到。不会重复输入。/screen 可查看终端。",
	},
	chat.SayHeldSettling: {
		"{Agent} has not yet reacted to what was last typed. It is stopped as soon as it has.",
		"{agent} 对上一次输入还没有反应，一有反应就会中断它。",
	},
	chat.SayHeldErrand: {
		"Your message waits: botmux is still reading what it needs from this machine.",
		"消息在等待：botmux 仍在读取所需的内容。",
	},
	chat.SayHeldWorktree: {
		"Your message waits: this conversation's own copy of the project is being made.",
		"消息在等待：正在为本对话创建项目的独立副本。",
	},
	chat.SayHeldUnknown: {
		"Your message does not move, and botmux cannot tell why.",
		"消息没有进展，botmux 无法判断原因。",
	},
	chat.SayWaitsAtTerminal: {
		"{Agent} waits for someone to act at its terminal.",
		"{agent} 在终端等待操作。",
	},
	chat.SayWayRecall: {"To drop your message, recall it.", "如不再需要，撤回消息即可。"},
	chat.SayWayRestart: {
		"If nothing else helps, /restart starts {agent} anew, with its history.",
		"如果仍无法解决，可用 /restart 重启 {agent}，历史会保留。",
	},
	chat.SayWayDetach: {
		"If nothing else helps, /detach disconnects this {kind}, and /new starts another.",
		"如果仍无法解决，可用 /detach 断开连接，再用 /new 另开一个对话。",
	},
	chat.SayStash:        {"Set the draft aside and send", "暂存草稿并发送"},
	chat.SaySendNow:      {"Try now", "现在就试"},
	chat.SayNoLongerHeld: {"No longer waiting", "已不再等待"},
}

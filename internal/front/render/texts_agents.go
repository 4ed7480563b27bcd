package render

import "github.com/botmux/botmux/internal/chat"

var agentTexts = sentences{
	chat.SayRowOfAgent: {"{1} · {2}", "{1} · {2}"},
	chat.SayWithAgent:  {"Its agent is {agent}.", "本对话使用 {agent}。"},
	chat.SayWhichAgent: {"This conversation uses {agent}. Change it?", "本对话正在使用 {agent}。要切换吗？"},
	chat.SayOnlyAgent: {
		"This conversation uses {agent}, and no other agent is installed on {1}.",
		"本对话正在使用 {agent}，{1} 上没有安装其他 Agent。",
	},
	chat.SayUseAgent: {"Use {1}", "改用 {1}"},
	chat.SayFreshSession: {
		"Another agent starts a fresh session, and knows nothing of what was said here.",
		"换用其他 Agent 会开始全新的会话，它不知道这里之前的内容。",
	},
	chat.SayAgentSwitched: {
		"This conversation now uses {agent}, in a fresh session.",
		"本对话已改用 {agent}，会话从头开始。",
	},
	chat.SaySameAgent:  {"This conversation uses {agent} already.", "本对话已经在使用 {agent}。"},
	chat.SayUsageAgent: {"Name one of these after /agent: {1}", "请在 /agent 后面写上其中之一：{1}"},
	chat.SayAgentAdopted: {
		"This {kind} was started on someone's computer, so it cannot be exchanged for another agent. Send /new outside this thread.",
		"这个 {agent} 是在电脑上手动启动的，不能换成其他 Agent。请在本话题之外发送 /new。",
	},
	chat.SayHelpAgents: {
		`/new claude, /new codex – start with that agent
/agent – change this conversation's agent
An agent that lacks a command says so.`,
		`/new claude、/new codex – 用指定的 Agent 开始对话
/agent – 切换本对话的 Agent
Agent 不支持某个命令时会有提示。`,
	},

	chat.SayNotInstalled: {
		"{Agent} is not installed on {1}, so nothing was run. The administrator can install it there, or give its path in {2}.command, and then restart botmux.",
		"{1} 上没有安装 {agent}，因此没有执行。管理员可在那台机器上安装它，或在 {2}.command 中写明路径，然后重启 botmux。",
	},
	chat.SayNoAgentChoice: {
		"botmux on {1} is too old to change a conversation's agent. Its owner can update it.",
		"{1} 上的 botmux 版本太旧，不能切换对话的 Agent。可请它的主人升级。",
	},
	chat.SayIncompatible: {
		"This version of {product} lacks something that botmux needs: {1}\nThe administrator can run botmux doctor, and install the tested version that it names.",
		"这个版本的 {product} 缺少 botmux 需要的功能：{1}\n管理员可运行 botmux doctor，并安装它给出的已测试版本。",
	},
	chat.SayLacksCommand: {"{Agent} has no /{1}.", "{agent} 不支持 /{1}。"},
	chat.SayLacksMode:    {"{Agent} has no {1}.", "{agent} 没有“{1}”。"},
	chat.SayAgentRefused: {"{Agent} refused this message. {1}", "{agent} 拒绝了这条消息。{1}"},
	chat.SayInstructionsUnused: {
		"{Agent} takes no instructions with /compact, so yours were not used. If it has to remember something, send that as a message.",
		"{agent} 的 /compact 不接受附加要求，因此你写的要求没有生效。如果有需要它记住的内容，请另发一条消息告诉它。",
	},
	chat.SayOpenElsewhere: {
		"Another {agent} has this conversation's session open. Quit that one, then send this again. Or start afresh with /new.",
		"另一个 {agent} 正开着本对话的会话。请先退出它，再重新发送；也可以用 /new 重新开始。",
	},
	chat.SayTerminalUnknown: {
		"botmux cannot see the terminal of an adopted {agent}. /status says what it is doing.",
		"botmux 看不到被接管的 {agent} 的终端。/status 可查看它在做什么。",
	},
	chat.SayCannotClear: {
		"botmux cannot take the terminal of an adopted {agent} to a new session. Use /new outside this thread, or start one at the terminal and /adopt that.",
		"botmux 无法让被接管的 {agent} 的终端切换到新会话。请在本话题之外使用 /new，或在终端里新建会话后再用 /adopt 接管。",
	},
	chat.SayCannotMove: {
		"{Agent} changes its directory only by a restart, and botmux never restarts one that was started on someone's computer. Use /new with the directory, outside this thread.",
		"{agent} 只能通过重启来切换目录，而 botmux 不会重启在电脑上手动启动的 {agent}。请在本话题之外用 /new 指定目录。",
	},
}

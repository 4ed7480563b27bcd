package render

import "github.com/botmux/botmux/internal/chat"

var modeTexts = sentences{
	chat.SayModeUnknown:     {"the administrator's default", "管理员设置的默认模式"},
	chat.SayModePlan:        {"plan mode", "规划模式"},
	chat.SayModeManual:      {"manual mode", "手动确认模式"},
	chat.SayModeEdits:       {"accept edits", "自动接受编辑"},
	chat.SayModeAuto:        {"auto mode", "自动模式"},
	chat.SayModePlanAndEdit: {"planning, but it may edit without asking", "规划中，但可以不经询问修改文件"},
	chat.SayModeDontAsk:     {"never ask, and deny instead", "不询问，直接拒绝"},
	chat.SayModeBypass:      {"no permission checks", "不做权限检查"},

	chat.SayAboutPlan: {
		"{Agent} only reads, and changes nothing until its plan is approved.",
		"{agent} 只读不改，方案批准后才动手。",
	},
	chat.SayAboutManual: {
		"{Agent} asks before it edits a file or runs a command.",
		"{agent} 修改文件或运行命令前都会先询问。",
	},
	chat.SayAboutEdits: {
		"{Agent} edits files in its directory without asking, and still asks before most commands.",
		"{agent} 可直接修改目录内的文件，运行大多数命令前仍会询问。",
	},
	chat.SayAboutAuto: {
		"{Agent} asks only when its own safety check finds a risk.",
		"只有 {agent} 自己的安全检查发现风险时才询问。",
	},

	chat.SayModeIs:  {"Now: {1}. Change it?", "当前：{1}。要切换吗？"},
	chat.SayModeSet: {"Switched to {1}. {2}", "已切换到“{1}”。{2}"},
	chat.SayModeNotSet: {
		"{Agent} did not switch to {1}, and is in {2}. It may not offer that mode; /screen shows its terminal.",
		"{agent} 没有切换到“{1}”，当前为“{2}”。它可能不提供该模式；/screen 可查看终端。",
	},
	chat.SayUsageMode: {
		"The modes are plan, manual, edits and auto, as in /mode edits. Permission checks cannot be turned off from the chat.",
		"可选的模式有 plan、manual、edits 和 auto，例如 /mode edits。在聊天中不能关闭权限检查。",
	},
	chat.SayModeLoosening: {
		"Only an administrator may switch to {1}, since it lets {agent} do more without asking.",
		"“{1}”会让 {agent} 不经询问做更多的事，只有管理员可以切换。",
	},
}

package render

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// particularTexts are the wordings that are true of only one agent. Each stands in for the general sentence of its name.
var particularTexts = map[chat.AgentName]sentences{chat.Claude: claudeTexts, chat.Codex: codexTexts}

var claudeTexts = sentences{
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
	chat.SayNoOwnSkills: {
		"This project has none of its own yet. They go in .claude/commands or .claude/skills.",
		"这个项目还没有自己的命令或技能，可以放在 .claude/commands 或 .claude/skills 中。",
	},
	chat.SayUsageModel: {
		"Name one model, as in /model opus",
		"请指定一个模型，例如 /model opus",
	},
}

var codexTexts = sentences{
	chat.SayAdoptNone: {
		"No running Codex was found, or each has a conversation already. Start codex in a terminal and send it a message, then try again.",
		"没有找到正在运行的 Codex，或它们都已有对话。请在终端里启动 codex 并给它发一条消息，然后再试。",
	},
	chat.SayAdoptNameIt: {
		"In a group, write the start of its session's id after /adopt; /status in Codex shows that id. The list is shown only in a direct chat.",
		"在群里请在 /adopt 后面写上其会话 ID 的开头，在 Codex 里用 /status 可查看该 ID。列表只在单聊中显示。",
	},
	chat.SayNoOwnSkills: {
		"This project has none of its own yet. They go in .agents/skills.",
		"这个项目还没有自己的技能，可以放在 .agents/skills 中。",
	},
	chat.SayAdviceSignIn: {
		"Ask the administrator to check Codex's sign-in, with codex login.",
		"请管理员用 codex login 检查 Codex 的登录状态。",
	},
	chat.SayHeldAway: {"Your message waits: Codex does not respond.", "消息在等待：Codex 没有响应。"},
	chat.SayHeldNotShown: {
		"Codex has not yet shown that it got the message which was sent to it. Nothing is run twice.",
		"消息已发出，但 Codex 还没有显示收到。不会重复执行。",
	},

	chat.SayAboutPlan: {
		"Codex is in its Plan mode: it looks around, asks what it needs to know, and writes a plan.",
		"Codex 处于它的 Plan 模式：先了解情况、提出问题，再给出方案。",
	},
	chat.SayAboutManual: {
		"Codex works in a read-only sandbox, and asks before each change.",
		"Codex 在只读沙箱中工作，每次修改前都会先询问。",
	},
	chat.SayAboutEdits: {
		"Codex may run commands and write in its directory without asking, and asks for the rest.",
		"Codex 可直接运行命令、修改目录内的文件，其余操作会先询问。",
	},
	chat.SayUsageMode: {
		"The modes are plan, manual and edits, as in /mode edits. Permission checks cannot be turned off from the chat.",
		"可选的模式有 plan、manual 和 edits，例如 /mode edits。在聊天中不能关闭权限检查。",
	},
	chat.SayHelpRest: withoutHelpOn(helpTexts[chat.SayHelpRest], chat.VerbRewind, chat.VerbContext, chat.VerbUsage),
}

// withoutHelpOn takes the lines about some commands out of a page of the help.
func withoutHelpOn(page text, verbs ...chat.Verb) text {
	without := func(lines string) string {
		var kept strings.Builder
		for line := range strings.Lines(lines) {
			isAbout := func(verb chat.Verb) bool { return strings.HasPrefix(line, "/"+string(verb)+" ") }
			if !slices.ContainsFunc(verbs, isAbout) {
				kept.WriteString(line)
			}
		}
		return kept.String()
	}
	return text{without(page.en), without(page.zh)}
}

package render

import "github.com/botmux/botmux/internal/chat"

var skillTexts = sentences{
	chat.SaySkillsTitle: {"Commands and skills", "命令和技能"},
	chat.SayNoOwnSkills: {
		"This project has none of its own yet.",
		"这个项目还没有自己的命令或技能。",
	},
	chat.SayBundledSkills:  {"{1} that come with {product}", "{product} 自带的 {1} 个"},
	chat.SaySkillRow:       {"{1} – {2}", "{1} – {2}"},
	chat.SaySkillRowLocked: {"{1} – {2} (administrators only)", "{1} – {2}（仅限管理员）"},
	chat.SaySkillUnknown: {
		"botmux cannot tell whether /{1} is a command, so nothing was run. To send it as text, start with another word.",
		"botmux 无法确定 /{1} 是不是命令，因此没有执行。若要作为普通文字发送，请换一个开头。",
	},
	chat.SaySkillFailed: {
		"/{1} did not run. If it was added just now, {agent} may have to be restarted first. {product} says:",
		"/{1} 没有运行。如果它是刚添加的，可能需要先重启 {agent}。{product} 的提示：",
	},
	chat.SayRestoreWarning: {
		"A file that goes back loses all later changes, whoever made them.",
		"回退的文件会丢失此后的全部修改，无论是谁改的。",
	},
	chat.SayNoSkillList: {
		"{Agent} did not list its commands. The administrator can run botmux doctor to see why.",
		"{agent} 没有列出它的命令。管理员可运行 botmux doctor 查看原因。",
	},
	chat.SaySkillLocked: {
		"Only an administrator may run /{1}, since {agent} is not allowed to start it by itself. Nothing was run.",
		"/{1} 不允许 {agent} 自行调用，只有管理员可以运行，因此没有执行。",
	},

	chat.SayCompacted:  {"Compacted: {agent} goes on with a summary of the conversation so far.", "上下文已压缩，{agent} 会基于之前对话的摘要继续。"},
	chat.SayAgentSays:  {"{product} says: {1}", "{product} 提示：{1}"},
	chat.SayContextUse: {"What {agent}'s context holds", "{agent} 的上下文用量"},
	chat.SayUsageShown: {"Usage and cost", "用量和费用"},
	chat.SayUnknownModel: {
		"{product} has no model called {1}, so nothing was changed. Pick one:",
		"{product} 没有名为 {1} 的模型，因此没有切换。请选择：",
	},
	chat.SayUseAnyway: {"Try {1} anyway", "仍然试用 {1}"},
	chat.SayModelUntried: {
		"The next message tries the model {1}. If {agent} then fails, choose another with /model.",
		"下一条消息将尝试使用模型 {1}。如果 {agent} 报错，请用 /model 换一个。",
	},

	chat.SayRewindTo:      {"Go back to before which message?", "回退到哪条消息之前？"},
	chat.SayRewindHow:     {"What should go back?", "要回退哪些内容？"},
	chat.SayRestoreBoth:   {"The code and the conversation", "代码和对话"},
	chat.SayRestoreTalk:   {"The conversation", "仅对话"},
	chat.SayRestoreCode:   {"The code", "仅代码"},
	chat.SaySummarizeFrom: {"Only summarize from there on", "不回退，概括此后的内容"},
	chat.SaySummarizeUpTo: {"Only summarize up to there", "不回退，概括此前的内容"},
	chat.SayRewound: {
		"The conversation is back to before “{1}”. Write your next message soon: only that saves the rewind.",
		"对话已回退到“{1}”之前。请尽快发下一条消息，回退到那时才会保存。",
	},
	chat.SayRewindOver: {"{Agent} is ready for your next message.", "可以继续给 {agent} 发消息了。"},
}

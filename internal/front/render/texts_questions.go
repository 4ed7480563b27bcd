package render

import "github.com/botmux/botmux/internal/chat"

var questionTexts = sentences{
	chat.SayAskTool:     {"Claude wants to use {1}", "Claude 请求使用 {1}"},
	chat.SayAskQuestion: {"Claude has a question", "Claude 有问题要问"},
	chat.SayAskPlan:     {"Claude has a plan", "Claude 提出了方案"},
	chat.SayAskDialog:   {"Claude is asking at the terminal", "Claude 在终端等待回答"},
	chat.SayAllow:       {"Allow", "允许"},
	chat.SayAllowAlways: {"Allow for this conversation", "本对话内都允许"},
	chat.SayAlwaysCommand: {
		"“For this conversation” covers this exact command, in this directory.",
		"“本对话内”仅指在当前目录下执行这条完全相同的命令。",
	},
	chat.SayAlwaysFile: {
		"“For this conversation” covers doing this to this file, from this directory.",
		"“本对话内”指在当前目录下对这个文件的同类操作。",
	},
	chat.SayAlwaysTool: {
		"“For this conversation” covers every use of {1} in this directory.",
		"“本对话内”指在当前目录下对 {1} 的所有调用。",
	},
	chat.SayDeny:         {"Deny", "拒绝"},
	chat.SayReason:       {"Reason, if you deny (optional)", "拒绝的理由（可选）"},
	chat.SayApprove:      {"Approve", "批准"},
	chat.SayKeepPlanning: {"Keep planning", "继续规划"},
	chat.SayFeedback:     {"What to change (optional)", "需要修改之处（可选）"},
	chat.SayOwnAnswer:    {"Or your own answer", "或自行填写"},
	chat.SaySend:         {"Send", "发送"},
	chat.SayEscape:       {"Cancel", "取消"},
	chat.SayChose:        {"{1} chose: {2}", "{1} 选择了：{2}"},
	chat.SayElsewhere:    {"Answered at the terminal, or no longer asked", "已在终端回答，或已失效"},
	chat.SayOutdated:     {"No longer needed", "已无需处理"},
	chat.SayAskedBy:      {"Subagent “{1}”: {2}", "子代理“{1}”：{2}"},
	chat.SayWordsFor:     {"Your words, for “{1}”", "选择“{1}”时请填写"},
	chat.SayUseKeys:      {"Use the keys", "改用按键"},
}

package render

import "github.com/botmux/botmux/internal/chat"

var questionTexts = sentences{
	chat.SayAskCommand:  {"Run “{1}” in {2}?", "在 {2} 中运行“{1}”？"},
	chat.SayAskChange:   {"Change {1} in {2}?", "在 {2} 中改动 {1}？"},
	chat.SayAskEdit:     {"Edit {1} in {2}?", "修改 {2} 中的 {1}？"},
	chat.SayAskWrite:    {"Write {1} in {2}?", "在 {2} 中写入 {1}？"},
	chat.SayAskRead:     {"Read {1}?", "读取 {1}？"},
	chat.SayAskFetch:    {"Fetch a page from {1}?", "访问 {1} 的网页？"},
	chat.SayAskUse:      {"Use {1} in {2}?", "在 {2} 中使用 {1}？"},
	chat.SayAskQuestion: {"{Agent} has a question", "{agent} 有问题要问"},
	chat.SayAskPlan:     {"{Agent} has a plan", "{agent} 提出了方案"},
	chat.SayAskDialog:   {"{Agent} is asking at the terminal", "{agent} 在终端等待回答"},
	chat.SayAskedBy:     {"Subagent “{1}”: {2}", "子代理“{1}”：{2}"},

	chat.SayAllow:        {"Allow", "允许"},
	chat.SayDeny:         {"Deny", "拒绝"},
	chat.SayGrantCommand: {"Always allow this command", "此命令不再询问"},
	chat.SayGrantEdit:    {"Always allow edits to {1}", "修改 {1} 不再询问"},
	chat.SayGrantWrite:   {"Always allow writing {1}", "写入 {1} 不再询问"},
	chat.SayGrantRead:    {"Always allow reading {1}", "读取 {1} 不再询问"},
	chat.SayGrantNamed:   {"Always allow {1}", "{1} 不再询问"},
	chat.SayGrantRules:   {"Always allow these", "这些不再询问"},
	chat.SayGrantLasts: {
		"“Always allow these” covers the following, in this conversation only:",
		"“这些不再询问”指以下各项，仅限本对话：",
	},
	chat.SayAcceptEdits:  {"Accept all edits", "自动接受所有编辑"},
	chat.SayApproveEdits: {"Approve and accept edits", "批准并自动接受编辑"},
	chat.SayApprove:      {"Approve", "批准"},
	chat.SayKeepPlanning: {"Keep planning", "继续规划"},
	chat.SaySend:         {"Send", "发送"},
	chat.SayEscape:       {"Cancel", "取消"},
	chat.SayUseKeys:      {"Use the keys", "改用按键"},

	chat.SayNote: {"A note for {agent} (optional)", "给 {agent} 的备注（可选）"},
	chat.SayNoteOrDeny: {
		"A note for {agent} (optional). A reply in the chat counts as Deny.",
		"给 {agent} 的备注（可选）。直接在聊天中回复视为拒绝。",
	},
	chat.SayNoteOrReplan: {
		"A note for {agent} (optional). A reply in the chat has it keep planning.",
		"给 {agent} 的备注（可选）。直接在聊天中回复视为继续规划。",
	},
	chat.SayWriteAnswer: {"Your own words, here or as a reply in the chat", "也可以在这里填写，或直接在聊天中回复"},
	chat.SayOwnAnswer:   {"Or your own answer", "或自行填写"},
	chat.SayWordsFor:    {"Your words, for “{1}”", "选择“{1}”时请填写"},

	chat.SayChose:        {"{1} chose: {2}", "{1} 选择了：{2}"},
	chat.SayAnswered:     {"{1} answered: {2}", "{1} 的回答：{2}"},
	chat.SayWroteInstead: {"Not approved, since {1} replied: {2}", "未批准，{1} 回复了：{2}"},
	chat.SayAtDesk:       {"Answered at the terminal", "已在终端回答"},
	chat.SayNotAsked:     {"{Agent} no longer asks this", "{agent} 已不再询问"},
	chat.SayStoppedAsk:   {"Cancelled, since {agent} was stopped", "{agent} 被中断，已取消"},
	chat.SayLeftAtDesk:   {"Disconnected, so see the terminal for the rest", "已断开连接，后续请在终端查看"},
	chat.SayOutdated:     {"No longer needed", "已无需处理"},

	// These are only on cards that an earlier release has stored.
	chat.SayAskTool:       {"{Agent} wants to use {1}", "{agent} 请求使用 {1}"},
	chat.SayAllowAlways:   {"Do not ask again", "不再询问"},
	chat.SayAlwaysCommand: {"That covers this command, in this directory.", "仅指当前目录下的这条命令。"},
	chat.SayAlwaysFile:    {"That covers this change to this file.", "仅指对这个文件的同类操作。"},
	chat.SayAlwaysTool:    {"That covers every use of {1} in this directory.", "指当前目录下对 {1} 的所有调用。"},
	chat.SayReason:        {"Reason (optional)", "理由（可选）"},
	chat.SayFeedback:      {"What to change (optional)", "需要修改之处（可选）"},
	chat.SayElsewhere:     {"No longer asked", "已不再询问"},
}

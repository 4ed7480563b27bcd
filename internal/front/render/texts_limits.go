package render

import "github.com/botmux/botmux/internal/chat"

var limitTexts = sentences{
	chat.SayLimitHit:      {"{Agent} has hit its {1}.", "{agent} 已达到{1}。"},
	chat.SayLimitSession:  {"5-hour usage limit", "五小时用量上限"},
	chat.SayLimitWeekly:   {"weekly usage limit", "每周用量上限"},
	chat.SayLimitSpend:    {"spending limit", "消费上限"},
	chat.SayLimitOther:    {"usage limit", "用量上限"},
	chat.SayLimitResets:   {"It resets at {1}, in {2}.", "将于 {1} 恢复，还有 {2}。"},
	chat.SayLimitWasReset: {"It has reset since, at {1}.", "已于 {1} 恢复。"},
	chat.SayLimitUnknown: {
		"Reset time unknown: send a message later to try again.",
		"恢复时间未知：请稍后发消息再试。",
	},
	chat.SayLimitArmed: {
		"{Agent} will then resume by itself, and its answer will be posted here.",
		"届时 {agent} 会自动继续，回答将发到这里。",
	},
	chat.SayLimitUnarmed: {
		"{Agent} will not resume by itself; you will be told here when it can go on.",
		"{agent} 不会自动继续；可以继续时会在这里通知你。",
	},
	chat.SayLimitStill: {"The same limit stopped this message too.", "这条消息同样因该上限而未能执行。"},
	chat.SayLimitOver: {
		"The limit has reset, and {agent} has not resumed by itself.",
		"用量已恢复，{agent} 没有自动继续。",
	},
}

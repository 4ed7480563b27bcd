package render

import "github.com/botmux/botmux/internal/chat"

var placeTexts = sentences{
	chat.SayStarted: {
		"New conversation in {1}. Reply in this thread to talk to it.",
		"已在 {1} 新建对话。在本话题中回复即可。",
	},
	chat.SayMoved:   {"Moved to {1}.", "已切换到 {1}。"},
	chat.SayUsageCd: {"Name a directory, as in /cd src", "请指定目录，例如 /cd src"},
	chat.SayNoDir: {
		"{1} is not a directory. Name one below {2}.",
		"{1} 不是目录。请指定 {2} 之下的目录。",
	},
	chat.SayOutside: {
		"{1} is outside the allowed directories. Name one below {2}.",
		"{1} 不在允许的目录范围内。请指定 {2} 之下的目录。",
	},
	chat.SayDirGone: {
		"Claude was not started, because its directory {1} is gone. Use /cd to move to a directory below {2}. Or use /close to end the conversation.",
		"Claude 未启动：它的目录 {1} 已不存在。请用 /cd 切换到 {2} 之下的目录，或用 /close 结束对话。",
	},
	chat.SayDirForbidden: {
		"This conversation's directory {1} is outside the allowed directories, so nothing was run. Use /cd to move to a directory below {2}. Or use /close to end the conversation.",
		"本对话的目录 {1} 不在允许的目录范围内，因此没有执行。请用 /cd 切换到 {2} 之下的目录，或用 /close 结束对话。",
	},
}

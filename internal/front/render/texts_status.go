package render

import "github.com/botmux/botmux/internal/chat"

var statusTexts = sentences{
	chat.SayStatus: {
		"Conversation {1}\nDirectory: {2}\nState: {3}\nPermission mode: {4}\nWaiting messages: {5}\nAt the terminal: {6}",
		"对话 {1}\n目录：{2}\n状态：{3}\n权限模式：{4}\n排队消息：{5}\n在终端打开：{6}",
	},
	chat.SayUnknown:         {"not known", "未知"},
	chat.SayStateAsleep:     {"asleep", "休眠"},
	chat.SayStateStarting:   {"starting", "启动中"},
	chat.SayStateIdle:       {"idle", "空闲"},
	chat.SayStateWorking:    {"working", "工作中"},
	chat.SayStateWaiting:    {"waiting for an answer", "等待回答"},
	chat.SayStateBroken:     {"stopped by a fault", "因故障暂停"},
	chat.SayStateLimited:    {"waiting for a usage limit", "等待用量恢复"},
	chat.SayStateBackground: {"working in the background", "后台工作中"},
}

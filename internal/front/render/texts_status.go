package render

import "github.com/botmux/botmux/internal/chat"

var statusTexts = sentences{
	chat.SayStatusState:     {"State: {1}", "状态：{1}"},
	chat.SayStatusQueued:    {"Queued messages: {1}", "排队消息：{1} 条"},
	chat.SayStatusDirectory: {"Directory: {1}", "目录：{1}"},
	chat.SayStatusBranch:    {"Branch: {1}", "分支：{1}"},
	chat.SayStatusAgent:     {"Agent: {agent}", "Agent：{agent}"},
	chat.SayStatusModel:     {"Model: {1}", "模型：{1}"},
	chat.SayDefaultModel:    {"the default", "默认"},
	chat.SayStatusMode:      {"Permissions: {1}", "权限：{1}"},
	chat.SayStatusContext:   {"Context used: {1} tokens", "已用上下文：{1} tokens"},
	chat.SayNoContextYet:    {"Context used: known after the next answer", "已用上下文：下次回答后可知"},
	chat.SayStatusMachine:   {"Machine: {1}", "机器：{1}"},
	chat.SayStatusAttach:    {"At the terminal: botmux attach {1}", "在终端打开：botmux attach {1}"},
	chat.SayStatus: { // only in posts that an earlier release has stored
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

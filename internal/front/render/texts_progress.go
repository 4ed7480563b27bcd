package render

import "github.com/botmux/botmux/internal/chat"

var progressTexts = sentences{
	chat.SayWorking:      {"Working for {1}", "已工作 {1}"},
	chat.SayWorked:       {"Worked for {1}", "共用时 {1}"},
	chat.SayStep:         {"Step {1}: {2}", "第 {1} 步：{2}"},
	chat.SayThinking:     {"Thinking", "思考中"},
	chat.SayStop:         {"Stop", "停止"},
	chat.SayTasks:        {"Running in the background:", "后台运行中："},
	chat.SayTaskSubagent: {"• subagent: {1}", "• 子代理：{1}"},
	chat.SayTaskShell:    {"• shell: {1}", "• 命令：{1}"},
	chat.SayMoreTasks:    {"… and {1} more", "……另有 {1} 个"},
	chat.SayTasksOver:    {"The background work has ended.", "后台任务已结束。"},
}

package render

import "github.com/botmux/botmux/internal/chat"

var helpTexts = sentences{
	chat.SayHelpTitle: {
		"Write anything to give it to Claude. These are the commands:",
		"直接发消息即可交给 Claude。可用的命令：",
	},
	chat.SayHelpBody: {
		"/new [dir] [prompt] – start a conversation in a thread\n/status – directory, state, mode and queue\n/list – the open conversations\n/stop – interrupt Claude, or end its background work\n/screen – the terminal as text, with keys if it waits\n/clear – forget the context\n/compact – shorten the context\n/model <name> – change the model\n/cd <dir> – change the directory\n/restart – restart Claude, keeping its history\n/close – end the conversation",
		"/new [目录] [提示] – 在话题中开始新对话\n/status – 目录、状态、权限模式和队列\n/list – 进行中的对话\n/stop – 中断 Claude，或终止后台任务\n/screen – 以文字显示终端，等待操作时可按键\n/clear – 清空上下文\n/compact – 压缩上下文\n/model <名称> – 切换模型\n/cd <目录> – 切换目录\n/restart – 重启 Claude，保留历史\n/close – 结束对话",
	},
	chat.SayHelpOwners: {
		"For administrators:\n/adopt – carry on with a Claude that runs on your computer\n/detach – disconnect it\n/allow @person, /revoke @person – give or take access",
		"管理员专用：\n/adopt – 接管电脑上正在运行的 Claude\n/detach – 断开连接\n/allow @某人、/revoke @某人 – 开通或收回使用权",
	},
}

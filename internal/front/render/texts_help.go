package render

import "github.com/botmux/botmux/internal/chat"

var helpTexts = sentences{
	chat.SayHelpTitle: {
		"Write anything to give it to {agent}. In a group, @ the bot and go on in the thread.",
		"直接发消息即可交给 {agent}。在群里请先 @ 机器人，然后在话题中继续。",
	},
	chat.SayHelpBody: {
		`/new [project] [message] – start a conversation
/list – the conversations, and which need you
/status – what this one is doing
/stop – interrupt {agent}
/plan <message> – have {agent} make a plan first
/mode – how much {agent} may do without asking
/diff – what has changed
/get <file> – send me a file
/commands – your team's commands and skills
/close – end the conversation`,
		`/new [项目] [消息] – 开始新对话
/list – 查看对话，以及哪些需要处理
/status – 本对话的状态
/stop – 中断 {agent}
/plan <消息> – 让 {agent} 先做方案
/mode – 哪些操作无需询问
/diff – 查看改动
/get <文件> – 把文件发给我
/commands – 团队的命令和技能
/close – 结束对话`,
	},
	chat.SayHelpMore: {"More commands", "更多命令"},
	chat.SayHelpRest: {
		`/schedule <when> <message> – send it at set times
/web – a link to read this conversation in a browser
/rename <title> – name the conversation
/reopen – undo /close
/resume – go on with an earlier session
/rewind – go back to before a message
/clear – forget the context
/compact – shorten the context
/context – what the context holds
/usage – usage and cost
/model <name> – change the model
/cd <directory> – change the directory
/screen – {agent}'s terminal, with keys if it waits
/restart – restart {agent}, keeping its history`,
		`/schedule <时间> <消息> – 定时执行
/web – 在浏览器中查看本对话
/rename <标题> – 给对话改名
/reopen – 撤销 /close
/resume – 继续历史会话
/rewind – 回退到某条消息之前
/clear – 清空上下文
/compact – 压缩上下文
/context – 上下文用量
/usage – 用量和费用
/model <名称> – 切换模型
/cd <目录> – 切换目录
/screen – 查看 {agent} 的终端，等待操作时可按键
/restart – 重启 {agent}，保留历史`,
	},
	chat.SayHelpFleet: {
		`/join – add a machine of your own
/machines – the machines that you can use
/new <machine>: <message> – start on that machine
/adopt – carry on with a {kind} on one of your machines`,
		`/join – 加入你自己的机器
/machines – 查看你能用的机器
/new <机器>: <消息> – 在指定机器上开始对话
/adopt – 接管你机器上正在运行的 {agent}`,
	},
	chat.SayHelpOwners: {
		`For administrators:
/project – the project that this chat is for
/adopt – carry on with a {kind} that runs on your computer
/detach – disconnect it
/allow @person, /revoke @person – give or take access`,
		`管理员专用：
/project – 把这个聊天绑定到项目
/adopt – 接管电脑上正在运行的 {agent}
/detach – 断开连接
/allow @某人、/revoke @某人 – 开通或收回使用权`,
	},
}

package render

import "github.com/botmux/botmux/internal/chat"

var webTexts = sentences{
	chat.SayWebLink: {"Read this conversation in a browser:\n{1}", "在浏览器中查看本对话：\n{1}"},
	chat.SayWebLinkLife: {
		"Anyone who has the link can read all of it, and watch its terminal, until {1}. /web off ends that sooner.",
		"在 {1} 之前，拿到链接的人都能查看全部内容和终端画面。发送 /web off 可提前作废。",
	},
	chat.SayWebLocalOnly: {
		"The link opens only on the bot's own machine. For other devices, an administrator has to set http.public_url.",
		"该链接只能在机器人所在的机器上打开。如需在其他设备上查看，请管理员设置 http.public_url。",
	},
	chat.SayWebLinksEnded: {"The links to this conversation no longer work.", "本对话的链接已全部作废。"},
	chat.SayWebIsOff: {
		"This bot has no web pages. An administrator can turn them on, by setting http.listen and http.token.",
		"这个机器人没有开启网页。管理员设置 http.listen 和 http.token 后即可使用。",
	},
	chat.SayUsageWeb: {
		"Send /web for a link to this conversation, or /web off to end its links.",
		"发送 /web 获取本对话的链接，或发送 /web off 作废链接。",
	},
}

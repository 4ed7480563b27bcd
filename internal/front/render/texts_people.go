package render

import "github.com/botmux/botmux/internal/chat"

var peopleTexts = sentences{
	chat.SayStranger: {
		"You cannot use this bot yet. To get access, give the administrator your id: {1}",
		"你还不能使用这个机器人。如需开通，请把你的 ID 发给管理员：{1}",
	},
	chat.SayPleaseAnswer: {"{1}, {agent} waits for your answer.", "{1}，{agent} 在等你回答。"},
	chat.SayAskedAdministrator: {
		"This needs an administrator. {1} has been asked in a direct chat.",
		"这需要管理员决定，已在单聊中通知 {1}。",
	},
	chat.SayCopyOfPrivate: {
		"From a private conversation of {1}, who may not approve this. Use the buttons: a reply here does not reach it.",
		"来自 {1} 的单聊，对方无权批准。请用按钮回答，在这里回复不会送达该对话。",
	},
	chat.SayCopyOfGroup: {
		"From a conversation of {1} in a group, where nobody may approve this. Use the buttons: a reply here does not reach it.",
		"来自 {1} 在群里的对话，群里没有人有权批准。请用按钮回答，在这里回复不会送达该对话。",
	},
	chat.SayNoNames: {
		"Lark gives botmux no names, so {agent} tells the people here apart only by their ids. The administrator can change that with botmux setup --repair --force.",
		"botmux 没有读取姓名的权限，{agent} 只能按 ID 区分群里的人。管理员可运行 botmux setup --repair --force 开通。",
	},
	chat.SayOwnersOnly: {"Only an administrator may do that.", "只有管理员可以这样做。"},
	chat.SayUsagePerson: {
		"Mention a person or give their open_id, as in /{1} @Ann",
		"请 @ 某人或给出其 open_id，例如 /{1} @小安",
	},
	chat.SayAllowed: {"{1} can now use the bot.", "{1} 现在可以使用这个机器人了。"},
	chat.SayRevoked: {"{1} can no longer use the bot.", "{1} 不能再使用这个机器人了。"},
	chat.SayStillListed: {
		"{1} still has access through the configuration file. The administrator has to change it there.",
		"配置文件仍然允许 {1} 使用，需要管理员在那里修改。",
	},
}

package render

import "github.com/botmux/botmux/internal/chat"

var peopleTexts = sentences{
	chat.SayStranger: {
		"You cannot use this bot yet. To get access, give the administrator your id: {1}",
		"你还不能使用这个机器人。如需开通，请把你的 ID 发给管理员：{1}",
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

package render

import "github.com/botmux/botmux/internal/chat"

var clickTexts = sentences{
	chat.SayClickTaken:      {"Got it", "已收到"},
	chat.SayClickDenied:     {"This can be answered only in the chat where it was asked.", "只能在原来的聊天中回答。"},
	chat.SayOnlyOwners:      {"Only an administrator can answer this.", "只有管理员可以回答。"},
	chat.SayOnlyNamedOwners: {"Only an administrator can answer this: {1}.", "只有管理员可以回答：{1}。"},
	chat.SayOnlySender:      {"Only its sender or an administrator can send this again.", "只有发送者或管理员可以重新发送。"},
	chat.SayNotLetIn:        {"This is only for people whom an administrator has let in.", "只有经管理员开通的人才能使用。"},
	chat.SayClickSpent:      {"This was already answered, or is too old.", "已经回答过，或已过期。"},
	chat.SayClickIncomplete: {"Fill in what this button needs first.", "请先填写所需的内容。"},
	chat.SayClickFailed:     {"That could not be stored. Try again.", "未能保存，请重试。"},
}

package render

import "github.com/botmux/botmux/internal/chat"

var clickTexts = sentences{
	chat.SayClickTaken:      {"Got it", "已收到"},
	chat.SayClickDenied:     {"You are not allowed to answer this.", "你无权操作。"},
	chat.SayClickSpent:      {"This was already answered, or is too old.", "已经回答过，或已过期。"},
	chat.SayClickIncomplete: {"Fill in what this button needs first.", "请先填写所需的内容。"},
	chat.SayClickFailed:     {"That could not be stored. Try again.", "未能保存，请重试。"},
}

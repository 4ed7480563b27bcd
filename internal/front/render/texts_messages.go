package render

import "github.com/botmux/botmux/internal/chat"

var messageTexts = sentences{
	chat.SayUnconfirmed: {
		"This message may not have reached {agent}. Check /screen before you send it again.",
		"这条消息可能没有送达 {agent}。请先用 /screen 确认，再决定是否重新发送。",
	},
	chat.SayWithdrawn: {
		"Someone at the terminal took this message back before {agent} read it.",
		"{agent} 还没读到这条消息，它就在终端被人撤回了。",
	},
	chat.SayBlocked: {
		"One of {agent}'s hooks blocked this message. {1}",
		"这条消息被 {agent} 设置里的一项检查（hook）拦截了。{1}",
	},
	chat.SayLost: {
		"{Agent} exited before it answered this message. Write again to go on; it keeps its history.",
		"{agent} 在回答这条消息之前退出了。再发一条消息即可继续，之前的内容都还在。",
	},
	chat.SayLostForGood: {
		"The conversation ended before {agent} answered this message.",
		"对话在 {agent} 回答这条消息之前结束了。",
	},
	chat.SayTooOld: {
		"This message is older than {1}, so it was not run.",
		"这条消息已超过 {1}，因此没有执行。",
	},
	chat.SayOvertaken: {
		"This message came late, after a later one had gone ahead, so it was not run.",
		"这条消息送达晚了，排在它之后的消息已先处理，因此没有执行。",
	},
	chat.SayRecalled: {
		"A recalled message was dropped before it reached {agent}.",
		"一条已撤回的消息未发给 {agent}。",
	},
	chat.SayTooLong: {
		"This message is longer than {1} KB, so it was not run. Send it as a file.",
		"这条消息超过 {1} KB，没有执行。请以文件发送。",
	},
	chat.SayTooManyWaiting: {
		"{1} messages are queued here already, so this one was not run. Send it again later.",
		"这里已有 {1} 条消息在排队，这一条没有执行。请稍后重发。",
	},
	chat.SayTooManyRunning: {
		"{1} conversations are running, which is the limit. /close one, then send this again.",
		"已有 {1} 个对话在运行，达到上限。请先 /close 一个再重发。",
	},
	chat.SayUnsupported: {
		"This kind of message is not supported ({1}). Send text, an image or a file.",
		"不支持这种消息（{1}）。请发送文字、图片或文件。",
	},
	chat.SayUnread: {
		"{Agent} does not get what could not be read: {1}. Files may have up to {2} MB.",
		"以下内容无法读取，不会发给 {agent}：{1}。文件最大 {2} MB。",
	},
	chat.SayAsFile: {
		"… This reply is very long, so the whole of it is sent as a file.",
		"……这条回复很长，完整内容将以文件发送。",
	},
	chat.SayEmpty: {
		"There was nothing in this message for {agent}. /help lists the commands.",
		"这条消息没有可发给 {agent} 的内容。/help 可查看命令。",
	},
	chat.SayMislaid: {
		"This message was typed, and then changed or sent at the terminal. It may have run, so it was not typed again. Check /screen before you send it again.",
		"这条消息输入后，在终端被人修改或发送了。它可能已经执行，因此没有再次输入。重新发送前请先用 /screen 确认。",
	},
	chat.SayRecallTooLate: {
		"The recall came too late: {agent} has that message already. /stop interrupts it once it runs.",
		"撤回太晚了：{agent} 已经收到那条消息。它开始执行后可用 /stop 中断。",
	},
	chat.SayStopWithdrew: {
		"This message was stuck before {agent} got it, and /stop has cancelled it.",
		"这条消息卡住了，{agent} 尚未收到，已被 /stop 取消。",
	},
	chat.SaySendAgain: {"Send again", "重新发送"},

	chat.SayKindAudio:    {"audio", "语音"},
	chat.SayKindVideo:    {"video", "视频"},
	chat.SayKindSticker:  {"sticker", "表情"},
	chat.SayKindFolder:   {"folder", "文件夹"},
	chat.SayKindCard:     {"card", "卡片"},
	chat.SayKindLocation: {"location", "位置"},
	chat.SayKindContact:  {"contact card", "名片"},
	chat.SayKindMessage:  {"an earlier message", "之前的一条消息"},
}

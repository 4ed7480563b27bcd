package render

import "github.com/botmux/botmux/internal/chat"

var turnTexts = sentences{
	chat.SayNoAnswer: {
		"{Agent} finished without an answer. Ask again, or see /screen.",
		"{agent} 已结束，但没有给出回答。可以再问一次，或用 /screen 查看。",
	},
	chat.SayInterrupted: {
		"{Agent} was interrupted before it answered. Send a message to go on.",
		"{agent} 在回答之前被中断。发一条消息即可继续。",
	},
	chat.SayThrottled: {
		"The API has refused the request, because of a rate limit or a quota.",
		"API 因限流或额度不足拒绝了请求。",
	},
	chat.SayFailed:      {"{Agent} failed ({1}). {2}", "{agent} 出错了（{1}）。{2}"},
	chat.SayAdviceRetry: {"This usually passes: press Continue.", "这通常是暂时的，可以点“继续”。"},
	chat.SayAdviceSignIn: {
		"Ask the administrator to check {agent}'s sign-in.",
		"请管理员检查 {agent} 的登录状态。",
	},
	chat.SayAdviceOther: {
		"The error is below. Change the request, or ask the administrator.",
		"原文见下；请调整请求，或联系管理员。",
	},
	chat.SayAtTerminal:  {"Typed at the terminal", "在终端输入"},
	chat.SayAfterTask:   {"Background work finished", "后台任务已结束"},
	chat.SayByItself:    {"Scheduled task or automatic resume", "定时任务或自动继续"},
	chat.SayContinue:    {"Continue", "继续"},
	chat.SayEarlierText: {"What {agent} wrote along the way", "{agent} 在过程中写的内容"},
	chat.SayForYou:      {"{1} · after {2}", "{1} · 用时 {2}"},
}

package render

import "github.com/botmux/botmux/internal/chat"

var selfTestTexts = sentences{
	chat.SayTestTitle: {"botmux self-test", "botmux 自检"},
	chat.SayTestBegins: {
		"Open this message's thread and go to its end, past some samples: four small steps wait there. None of it reaches {agent}.",
		"请打开这条消息的话题，越过前面的样例滑到最后，完成四个小步骤。话题里的内容不会发给 {agent}。",
	},
	chat.SayTestPassed: {
		"All {1} checks passed. To talk to {agent}, write outside this thread.",
		"{1} 项检查全部通过。要和 {agent} 对话，请在这个话题之外发消息。",
	},
	chat.SayTestMixed: {
		"{1} of {2} checks passed. The report in the terminal says what to do about the others.",
		"{2} 项检查中有 {1} 项通过。其余各项如何处理，请看终端里的报告。",
	},
	chat.SayTestStopped:    {"The self-test was stopped before its end.", "自检已中止。"},
	chat.SayTestSample:     {"(A sample: there is nothing to do here.)", "（样例，无需操作）"},
	chat.SayTestStep:       {"Self-test, step {1} of {2}", "自检：第 {1} 步，共 {2} 步"},
	chat.SayTestWait:       {"After {1} the test goes on without this step.", "{1}内未操作，将跳过这一步。"},
	chat.SayTestPress:      {"Press the button below.", "请点击下面的按钮。"},
	chat.SayTestButton:     {"Press me", "点我"},
	chat.SayTestSubmit:     {"Fill in this form, and send it.", "请填写这张表单并发送。"},
	chat.SayTestPickOne:    {"Pick any one", "任选一项"},
	chat.SayTestPickSome:   {"Pick any two", "任选两项"},
	chat.SayTestTypeWord:   {"Type any word", "随便输入一个词"},
	chat.SayTestLeaveEmpty: {"Leave this one empty", "这一项请留空"},
	chat.SayTestReply: {
		"Reply here, inside this thread, with the number {1}",
		"请在这个话题里回复数字 {1}",
	},
	chat.SayTestRecall: {
		"Now recall that reply: long-press or right-click it, and choose Recall.",
		"现在请撤回刚才的回复：长按或右键点击它，选择“撤回”。",
	},
	chat.SayTestDone: {"Done, thank you.", "已完成，谢谢。"},
	chat.SayTestSkipped: {
		"Nothing arrived in time, so this step was skipped.",
		"没有及时收到操作，已跳过这一步。",
	},
	chat.SayTestMark:     {"(The test's own mark: {1})", "（自检用的标记：{1}）"},
	chat.SayTestNotAsked: {"The self-test is not waiting for this card.", "自检没有在等这张卡片。"},
	chat.SayTestNotForAgent: {
		"This answers a self-test, so {agent} has not seen it. To talk to {agent}, write a new message outside the test's thread.",
		"这条消息属于自检，没有发给 {agent}。要和 {agent} 对话，请在自检话题之外发新消息。",
	},
}
